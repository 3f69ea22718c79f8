#include "support/errors.h"

cl_int error_code;

void errors_expect(const error_row *rows)
{
    int wrong = 0;
    for (const error_row *row = rows; row->call; row++) {
        if (row->result != row->expected) {
            print_error("%s gave %d, not %d\n", row->call, row->result, row->expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}
