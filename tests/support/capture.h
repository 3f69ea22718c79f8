// Catches what is written to standard output or standard error.
#pragma once

// One descriptor at a time.
void capture_begin(int descriptor);
// Returns the text, which lasts until the next call.
char *capture_end(void);
