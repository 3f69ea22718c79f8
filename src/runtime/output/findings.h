// The reports of WEFT_CHECK: the wording that both checkers share, and where their text goes.
#pragma once

#include "base/bytes.h"
#include "weft/launch.h"

// What a launch with findings fails with.
#define FINDINGS_FAILURE "WEFT_CHECK found a fault, which it reports on standard error"

// A report's first line.
void findings_add_heading(byte_buffer *text, const char *title, const char *kernel,
                          uint64_t repeats);
// Begins a line about the work-item with these global ids.
void findings_add_item(byte_buffer *text, const weft_launch *launch, const uint64_t ids[3]);

// Cleans the text and writes it at once, to standard error and to the file of WEFT_CHECK_LOG. Does
// nothing with an empty text.
void findings_publish(byte_buffer *text);
