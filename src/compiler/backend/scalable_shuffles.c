#include "compiler/backend/scalable.h"

#include "base/numbers.h"
#include "compiler/simd/shuffles.h"

enum {
    NEON_BYTES = 16,
    MOST_LANES = 64, // in a register
    NO_LANE = -1,
};

typedef struct shuffle {
    ir_unit *ir;
    LLVMValueRef llvm;
    LLVMTypeRef element; // an integer as wide as its own
    unsigned length, input_length;
    unsigned lanes;           // in a register
    unsigned input_registers; // of each of the two inputs
} shuffle;

// Where a lane of the result comes from, counted over both inputs as whole registers.
static int source_of(const shuffle *self, unsigned lane)
{
    int index = lane < self->length ? LLVMGetMaskValue(self->llvm, lane) : LLVMGetUndefMaskElem();
    if (index == LLVMGetUndefMaskElem())
        return NO_LANE;
    unsigned input = (unsigned)index / self->input_length;
    if (LLVMIsUndef(LLVMGetOperand(self->llvm, input)))
        return NO_LANE;
    return (int)(input * self->input_registers * self->lanes + index % self->input_length);
}

static const char *const patterns[] = {"llvm.aarch64.sve.zip1", "llvm.aarch64.sve.zip2",
                                       "llvm.aarch64.sve.uzp1", "llvm.aarch64.sve.uzp2"};

// What each of those puts in a lane, counted over its two registers.
static unsigned pattern_source(unsigned pattern, unsigned lane, unsigned lanes)
{
    return pattern < 2 ? lane % 2 * lanes + (pattern * lanes + lane) / 2 : 2 * lane + pattern % 2;
}

// If so, says which two registers it takes.
static bool follows_pattern(const shuffle *self, unsigned first, unsigned pattern, int registers[2])
{
    registers[0] = registers[1] = NO_LANE;
    for (unsigned lane = 0; lane < self->lanes; lane++) {
        int source = source_of(self, first + lane), lanes = (int)self->lanes;
        int wanted = (int)pattern_source(pattern, lane, self->lanes);
        int *used = &registers[wanted / lanes];
        if (source == NO_LANE)
            continue;
        if (source % lanes != wanted % lanes || (*used != NO_LANE && *used != source / lanes))
            return false;
        *used = source / lanes;
    }
    return registers[0] != NO_LANE && registers[1] != NO_LANE;
}

static bool uses_register(const shuffle *self, unsigned first, unsigned number)
{
    for (unsigned lane = first; lane < first + self->lanes; lane++)
        if (source_of(self, lane) != NO_LANE && source_of(self, lane) / self->lanes == number)
            return true;
    return false;
}

static bool is_left_to_llvm(const shuffle *self)
{
    bool concatenates = true, mixes_registers = false;
    for (unsigned lane = 0; lane < self->length; lane++)
        concatenates &= LLVMGetMaskValue(self->llvm, lane) == (int)lane;
    for (unsigned first = 0; first < self->length; first += self->lanes) {
        unsigned used = 0;
        for (unsigned number = 0; number < 2 * self->input_registers; number++)
            used += uses_register(self, first, number);
        mixes_registers |= used > 1;
    }
    return concatenates || !mixes_registers;
}

static LLVMValueRef input_register(const shuffle *self, unsigned number)
{
    ir_unit *ir = self->ir;
    LLVMValueRef piece =
        shuffle_slice(ir, LLVMGetOperand(self->llvm, number / self->input_registers), NULL,
                      (int)(number % self->input_registers * self->lanes), 1, self->lanes);
    return scalable_from_fixed(ir, scalable_reinterpret(ir, piece, self->element));
}

// A lookup gives zero for an index beyond its table, so those in several registers add up.
static LLVMValueRef look_up(const shuffle *self, unsigned first)
{
    ir_unit *ir = self->ir;
    LLVMValueRef result = NULL;
    for (unsigned number = 0; number < 2 * self->input_registers; number++) {
        if (!uses_register(self, first, number))
            continue;
        LLVMValueRef indices[MOST_LANES];
        for (unsigned lane = 0; lane < self->lanes; lane++) {
            int source = source_of(self, first + lane);
            bool is_here = source != NO_LANE && source / self->lanes == number;
            indices[lane] = ir_integer(self->element, is_here ? source % self->lanes : self->lanes);
        }
        LLVMValueRef table = input_register(self, number);
        LLVMValueRef found =
            ir_combine(ir, "llvm.aarch64.sve.tbl", table,
                       scalable_from_fixed(ir, LLVMConstVector(indices, self->lanes)));
        result = result ? LLVMBuildOr(ir->builder, result, found, "") : found;
    }
    return result ? scalable_to_fixed(ir, result)
                  : LLVMGetPoison(LLVMVectorType(self->element, self->lanes));
}

static LLVMValueRef make_register(const shuffle *self, unsigned first)
{
    int registers[2];
    for (unsigned pattern = 0; pattern < COUNT_OF(patterns); pattern++) {
        if (!follows_pattern(self, first, pattern, registers))
            continue;
        LLVMValueRef a = input_register(self, registers[0]), b = input_register(self, registers[1]);
        return scalable_to_fixed(self->ir, ir_combine(self->ir, patterns[pattern], a, b));
    }
    return look_up(self, first);
}

static void convert(ir_unit *ir, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction), input = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    unsigned bits = ir_bits(ir, LLVMGetElementType(type));
    if (bits < 8 || bits > 64 || !is_power_of_two(bits) ||
        max_u64(ir_size(ir, type), ir_size(ir, input)) <= NEON_BYTES)
        return;
    shuffle self = {ir,
                    instruction,
                    LLVMIntTypeInContext(ir->context, bits),
                    LLVMGetVectorSize(type),
                    LLVMGetVectorSize(input),
                    .lanes = 8 * ir->cpu->vector_bytes / bits};
    self.input_registers = divide_up(self.input_length, self.lanes);
    if (is_left_to_llvm(&self))
        return;

    LLVMPositionBuilderBefore(ir->builder, instruction);
    unsigned count = divide_up(self.length, self.lanes);
    LLVMValueRef *pieces = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = make_register(&self, i * self.lanes);
    LLVMValueRef all =
        shuffle_slice(ir, shuffle_concatenate(ir, pieces, count), NULL, 0, 1, self.length);
    ir_replace(instruction, scalable_reinterpret(ir, all, LLVMGetElementType(type)));
}

void scalable_shuffles_make(ir_unit *ir)
{
    if (ir->cpu->set->vscale < 2)
        return;
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMIsAShuffleVectorInst(instruction))
                convert(ir, instruction);
}
