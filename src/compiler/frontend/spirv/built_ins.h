// Calls of the built-in library, under the names that Clang would give them.
#pragma once

#include "compiler/frontend/spirv/reader.h"

// An LLVM value, and what its OpenCL C type says beyond that.
typedef struct spirv_argument {
    LLVMValueRef value;
    bool is_signed;      // of its integers, or of its pointee's
    LLVMTypeRef pointee; // of a pointer
    bool is_const;       // the pointee
    const char *name;    // of an opaque type or an enumeration, such as "ocl_sampler"
} spirv_argument;

static inline spirv_argument spirv_signed(LLVMValueRef value)
{
    return (spirv_argument){.value = value, .is_signed = true};
}

static inline spirv_argument spirv_unsigned(LLVMValueRef value)
{
    return (spirv_argument){.value = value};
}

static inline spirv_argument spirv_named(LLVMValueRef value, const char *name)
{
    return (spirv_argument){.value = value, .name = name};
}

// An operand of the current instruction: a number, a vector or a pointer to one.
spirv_argument spirv_argument_at(spirv_reader *reader, uint32_t index, bool is_signed);

// Fails if the library has no such overload.
LLVMValueRef spirv_call(spirv_reader *reader, LLVMTypeRef result, const char *name,
                        const spirv_argument *arguments, unsigned count);

#define SPIRV_CALL(reader, result, name, ...)                         \
    spirv_call(reader, result, name, (spirv_argument[]){__VA_ARGS__}, \
               sizeof((spirv_argument[]){__VA_ARGS__}) / sizeof(spirv_argument))

// Calls a built-in whose result has its first argument's type, once for each component of that
// argument, which this overwrites. Booleans pass as ints.
LLVMValueRef spirv_call_on_components(spirv_reader *reader, const char *name,
                                      spirv_argument *arguments, unsigned count);

// Calls a function, which is declared with this type if need be, under its exact name.
LLVMValueRef spirv_call_symbol(spirv_reader *reader, const char *symbol, LLVMTypeRef type,
                               LLVMValueRef *values, unsigned count);

// The same for a function that takes these values, and returns the current instruction's result.
LLVMValueRef spirv_call_plain(spirv_reader *reader, const char *symbol, LLVMValueRef *values,
                              unsigned count);
// The same for the instruction's operands from `first` on.
LLVMValueRef spirv_call_with_operands(spirv_reader *reader, const char *symbol, uint32_t first);
// A rule's `translate`, for an instruction whose operands are just those of the function it names.
LLVMValueRef spirv_call_named(spirv_reader *reader);

// Calls an LLVM intrinsic that is overloaded on the type of its first argument.
LLVMValueRef spirv_call_intrinsic(spirv_reader *reader, const char *name, LLVMValueRef *values,
                                  unsigned count);

// Turns the integer, or the vector of integers, of an OpenCL C predicate into booleans.
LLVMValueRef spirv_is_set(spirv_reader *reader, LLVMValueRef integers);
