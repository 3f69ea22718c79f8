// Whether someone is debugging this process.
#pragma once

#include <stdbool.h>

// True if gdb or lldb, or the server of either, is attached now. Other tracers do not count.
bool debugger_is_attached(void);
