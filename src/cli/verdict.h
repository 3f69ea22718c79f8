// What a check of `weft doctor` concludes. The check also appends its explanation to a report.
#pragma once

typedef enum verdict {
    VERDICT_OK,
    VERDICT_NOTE,
    VERDICT_PROBLEM,
} verdict;

// Continues a report on another line, in the same column.
#define NEXT_LINE "\n                      "
