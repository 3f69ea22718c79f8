// Builds and runs a kernel with a barrier on the driver, whether or not a loader knows of it.
#pragma once

#include "base/bytes.h"

// `driver` is the library's handle. `report` gets a description of the device, or what went wrong.
bool self_test_run(void *driver, byte_buffer *report);
