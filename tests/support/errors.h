// Tables of calls and the error code that each must give:
//
//     EXPECT_ERRORS(ROW(clFinish(NULL), CL_INVALID_COMMAND_QUEUE),
//                   MADE(clCreateUserEvent(NULL, ERRCODE), CL_INVALID_CONTEXT));
//
// The rows of a table run in no particular order.
#pragma once

#include "support/fixture.h"

typedef struct error_row {
    const char *call;
    cl_int result, expected;
} error_row;

extern cl_int error_code;
#define ERRCODE (&error_code)

#define ROW(call, expected) {#call, call, expected}
// For a call that must return NULL and store its code at ERRCODE.
#define MADE(call, expected) {#call, (call) ? CL_SUCCESS : error_code, expected}

#define EXPECT_ERRORS(...) errors_expect((const error_row[]){__VA_ARGS__, {0}})

// The last three arguments of a clEnqueue* call.
#define NO_EVENTS 0, NULL, NULL

// Prints every row that is wrong, and then fails the test.
void errors_expect(const error_row *rows);
