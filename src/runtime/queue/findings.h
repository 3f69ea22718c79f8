// Where the reports of WEFT_CHECK go: to standard error, and to the file of WEFT_CHECK_LOG.
#pragma once

#include "base/bytes.h"

// Writes whole lines at once. Does nothing with an empty text.
void findings_publish(const byte_buffer *text);
