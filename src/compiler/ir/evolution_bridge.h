// LLVM's scalar evolution, for what it knows of the lengths of loops and the ranges of values.
#pragma once

#include <llvm-c/Types.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evolution evolution;

// The function must not change while this is open.
evolution *evolution_open(LLVMValueRef function);
void evolution_close(evolution *analysis);

// How often at most the header runs each time that its loop is entered; UINT64_MAX if unknown.
uint64_t evolution_most_trips(evolution *analysis, LLVMBasicBlockRef header);
// Builds, in the loop's preheader, how often it goes back to the header. NULL if that is not known
// by then. Given `fails`, it may assume that counters do not wrap, and builds a test of whether
// they do.
LLVMValueRef evolution_build_repeats(evolution *analysis, LLVMBasicBlockRef header,
                                     LLVMValueRef *fails);

// The greatest value that an integer of up to 64 bits may have, taken as unsigned.
uint64_t evolution_greatest(evolution *analysis, LLVMValueRef integer);

#ifdef __cplusplus
}
#endif
