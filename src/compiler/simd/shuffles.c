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

// Before AVX-512, a shuffle across the halves of a register costs more than one within them.
static bool has_records_in_halves(const ir_unit *ir, LLVMValueRef vector, unsigned count)
{
    return count == 4 && length_of(vector) == 8 && ir_size(ir, LLVMTypeOf(vector)) == 32 &&
           !ir->cpu->set->has_wide_shuffles;
}

// Exchanges the upper half of one vector with the lower half of another.
static void exchange_halves(ir_unit *ir, LLVMValueRef *a, LLVMValueRef *b)
{
    static const int lower[] = {0, 1, 2, 3, 8, 9, 10, 11}, upper[] = {4, 5, 6, 7, 12, 13, 14, 15};
    LLVMValueRef first = *a;
    *a = pick(ir, first, *b, lower, 8);
    *b = pick(ir, first, *b, upper, 8);
}

// Takes vectors of records 0 1, 2 3, 4 5 and 6 7 to ones of 0 4, 2 6, 1 5 and 3 7, or back.
static void pair_distant_records(ir_unit *ir, LLVMValueRef *vectors)
{
    exchange_halves(ir, &vectors[0], &vectors[2]);
    exchange_halves(ir, &vectors[1], &vectors[3]);
}

static void swap(LLVMValueRef *a, LLVMValueRef *b)
{
    LLVMValueRef first = *a;
    *a = *b;
    *b = first;
}

void shuffle_to_fields(ir_unit *ir, LLVMValueRef *vectors, unsigned count)
{
    unsigned width = length_of(vectors[0]);
    if (has_records_in_halves(ir, vectors[0], count)) {
        pair_distant_records(ir, vectors);
        swap(&vectors[1], &vectors[2]);
        shuffle_transpose_pieces(ir, vectors, count);
        return;
    }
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
    if (has_records_in_halves(ir, vectors[0], count)) {
        shuffle_transpose_pieces(ir, vectors, count);
        swap(&vectors[1], &vectors[2]);
        pair_distant_records(ir, vectors);
        return;
    }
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

// Interleaves the low or the high halves of each piece of `count` elements.
static LLVMValueRef unpack(ir_unit *ir, LLVMValueRef a, LLVMValueRef b, unsigned count, bool high)
{
    unsigned width = length_of(a);
    int *indices = ARENA_NEW(ir->memory, int, width);
    for (unsigned i = 0; i < width; i++)
        indices[i] = (int)(i % 2 * width + i - i % count + (high * count + i % count) / 2);
    return pick(ir, a, b, indices, width);
}

void shuffle_transpose_pieces(ir_unit *ir, LLVMValueRef *vectors, unsigned count)
{
    for (unsigned sorted = 1; sorted < count; sorted *= 2) {
        LLVMValueRef next[MAX_FIELDS] = {0};
        for (unsigned i = 0; i < count; i++)
            next[i] = unpack(ir, vectors[i / 2], vectors[(count + i) / 2], count, i % 2);
        for (unsigned i = 0; i < count; i++)
            vectors[i] = next[i];
    }
}
