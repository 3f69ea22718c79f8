// An even number of fields is split into its even and odd ones first. Four fields then take eight
// shuffles of two registers each, and sixteen take 64, which LLVM does not find by itself.
#include "compiler/simd/shuffles.h"

#include "compiler/simd/access.h"

static unsigned length_of(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static LLVMValueRef pick(ir_unit *ir, LLVMValueRef a, LLVMValueRef b, const int *indices,
                         unsigned count)
{
    int available = (int)length_of(a) * (b ? 2 : 1);
    LLVMValueRef *mask = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = indices[i] < available ? ir_integer(ir->i32, indices[i]) : LLVMGetPoison(ir->i32);
    return LLVMBuildShuffleVector(ir->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, count), "");
}

LLVMValueRef shuffle_slice(ir_unit *ir, LLVMValueRef a, LLVMValueRef b, int first, int step,
                           unsigned count)
{
    if (first == 0 && step == 1 && count == length_of(a))
        return a;
    int *indices = ARENA_NEW(ir->memory, int, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = first + (int)i * step;
    return pick(ir, a, b, indices, count);
}

LLVMValueRef shuffle_reverse(ir_unit *ir, LLVMValueRef vector)
{
    return shuffle_slice(ir, vector, NULL, (int)length_of(vector) - 1, -1, length_of(vector));
}

LLVMValueRef shuffle_concatenate(ir_unit *ir, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned half = 1;
    while (2 * half < count)
        half *= 2;
    LLVMValueRef low = shuffle_concatenate(ir, vectors, half);
    LLVMValueRef high = shuffle_slice(ir, shuffle_concatenate(ir, vectors + half, count - half),
                                      NULL, 0, 1, length_of(low));
    return shuffle_slice(ir, low, high, 0, 1, count * length_of(vectors[0]));
}

void shuffle_to_fields(ir_unit *ir, LLVMValueRef *vectors, unsigned count)
{
    unsigned width = length_of(vectors[0]);
    if (count % 2) {
        LLVMValueRef all = shuffle_concatenate(ir, vectors, count);
        for (unsigned field = 0; field < count; field++)
            vectors[field] = shuffle_slice(ir, all, NULL, (int)field, (int)count, width);
        return;
    }
    LLVMValueRef halves[2][MAX_FIELDS / 2] = {0};
    for (int parity = 0; parity < 2; parity++) {
        for (unsigned i = 0; i < count / 2; i++)
            halves[parity][i] =
                shuffle_slice(ir, vectors[2 * i], vectors[2 * i + 1], parity, 2, width);
        shuffle_to_fields(ir, halves[parity], count / 2);
    }
    for (unsigned field = 0; field < count; field++)
        vectors[field] = halves[field % 2][field / 2];
}

// Vector `which` of the records made from `count` fields that lie end to end in `a` and `b`.
static LLVMValueRef weave(ir_unit *ir, LLVMValueRef a, LLVMValueRef b, unsigned count,
                          unsigned width, unsigned which)
{
    int *indices = ARENA_NEW(ir->memory, int, width);
    for (unsigned i = 0, position = which * width; i < width; i++, position++)
        indices[i] = (int)(position % count * width + position / count);
    return pick(ir, a, b, indices, width);
}

void shuffle_to_records(ir_unit *ir, LLVMValueRef *vectors, unsigned count)
{
    unsigned width = length_of(vectors[0]);
    if (count == 1)
        return;
    if (count % 2) {
        LLVMValueRef all = shuffle_concatenate(ir, vectors, count);
        for (unsigned i = 0; i < count; i++)
            vectors[i] = weave(ir, all, NULL, count, width, i);
        return;
    }
    LLVMValueRef halves[2][MAX_FIELDS / 2] = {0};
    for (unsigned field = 0; field < count; field++)
        halves[field % 2][field / 2] = vectors[field];
    shuffle_to_records(ir, halves[0], count / 2);
    shuffle_to_records(ir, halves[1], count / 2);
    for (unsigned i = 0; i < count; i++)
        vectors[i] = weave(ir, halves[0][i / 2], halves[1][i / 2], 2, width, i % 2);
}
