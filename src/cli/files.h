// Where the rest of Weft is: at the top of a build tree, or in the installation's lib/weft.
#pragma once

// Absolute paths that live as long as the process. The files may be missing.
const char *files_driver(void);
const char *files_compiler(void);
const char *files_sleef(void);
const char *files_relay(void);
