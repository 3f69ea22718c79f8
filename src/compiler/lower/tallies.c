#include "compiler/lower/tallies.h"

#include "compiler/ir/address.h"
#include "compiler/ir/reductions.h"
#include "compiler/lower/buffers.h"
#include "weft/launch.h"

#include <stddef.h>

// A copy is preceded by the number of its bytes that are in use, which is zero if it is not used.
enum {
    HEADER_BYTES = WEFT_ALIGNMENT,
    COPY_BYTES = 256 * 1024,
    MAX_TALLIES = 8,
};

struct tally {
    unsigned argument;
    const reduction *operation;
    LLVMTypeRef type;
    uint64_t header; // offset in local memory, less the `local` arguments, which come before it
};

static bool can_be_deferred(const ir_unit *ir, LLVMValueRef access, const struct tally *candidate)
{
    return LLVMIsAAtomicRMWInst(access) && !ir_is_used(access) &&
           LLVMGetOrdering(access) == LLVMAtomicOrderingMonotonic &&
           reduction_of(access) == candidate->operation && LLVMTypeOf(access) == candidate->type &&
           LLVMIsALoadInst(address_of(ir, LLVMGetOperand(access, 0)).base);
}

// Another group could rely on an update having landed once it has seen something later.
static bool orders_memory(const item *work)
{
    IR_EACH_FUNCTION (function, work->ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMIsAFenceInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
                (ir_accessed_address(instruction) &&
                 LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic))
                return true;
    return false;
}

static LLVMValueRef header_address(const item *work, const struct tally *copy,
                                   const LLVMValueRef *parameters)
{
    ir_unit *ir = work->ir;
    LLVMValueRef skipped = ir_load_field(ir, ir->i64, parameters[ITEM_LAUNCH],
                                         offsetof(weft_launch, local_argument_bytes));
    ir_tag(ir, skipped, "invariant.load");
    return ir_byte_offset(ir, ir_byte_offset(ir, parameters[ITEM_LOCAL], skipped),
                          ir_integer(ir->i64, (int64_t)copy->header));
}

static LLVMValueRef element_address(const item *work, const struct tally *copy,
                                    const LLVMValueRef *parameters, LLVMValueRef offset)
{
    ir_unit *ir = work->ir;
    return ir_byte_offset(ir,
                          ir_byte_offset(ir, header_address(work, copy, parameters),
                                         ir_integer(ir->i64, HEADER_BYTES)),
                          offset);
}

static LLVMValueRef bytes_in_use(const item *work, const struct tally *copy,
                                 const LLVMValueRef *parameters)
{
    LLVMValueRef load = LLVMBuildLoad2(work->ir->builder, work->ir->i64,
                                       header_address(work, copy, parameters), "");
    alias_mark(work->ir, &work->scopes, load, ALIAS_TALLY_HEADERS);
    return load;
}

static LLVMValueRef address_in_copy(const item *work, const struct tally *copy,
                                    const LLVMValueRef *parameters, LLVMValueRef pointer)
{
    ir_unit *ir = work->ir;
    address place = address_of(ir, pointer);
    pointer = element_address(work, copy, parameters, ir_integer(ir->i64, place.offset));
    VECTOR_EACH (term, &place.terms)
        pointer = ir_scaled_offset(ir, pointer, term->index, term->scale);
    return pointer;
}

static void redirect(const item *work, const struct tally *copy, LLVMValueRef update)
{
    ir_unit *ir = work->ir;
    LLVMBasicBlockRef after = ir_open_gap(ir, update);

    LLVMValueRef inputs[] = {LLVMGetOperand(update, 0), LLVMGetOperand(update, 1)};
    LLVMValueRef parameters[ITEM_PARAMETER_COUNT];
    LLVMGetParams(work->function, parameters);
    LLVMValueRef in_use = bytes_in_use(work, copy, parameters);
    ir_choice choice = ir_if(ir, LLVMBuildIsNull(ir->builder, in_use, ""));
    ir_copy(ir, update, inputs);
    ir_else(ir, &choice);
    inputs[0] = address_in_copy(work, copy, parameters, inputs[0]);
    LLVMSetAtomicSingleThread(ir_copy(ir, update, inputs), true);
    ir_end_if(ir, choice);
    LLVMBuildBr(ir->builder, after);
    LLVMInstructionEraseFromParent(update);
}

static void try_argument(item *work, unsigned argument)
{
    ir_values updates = {0};
    if (!buffers_find_accesses(work, argument, &updates) || !updates.count ||
        !LLVMIsAAtomicRMWInst(updates.items[0]))
        return;
    struct tally copy = {argument, reduction_of(updates.items[0]), LLVMTypeOf(updates.items[0]),
                         work->local_bytes};
    VECTOR_EACH (update, &updates)
        if (!copy.operation || !can_be_deferred(work->ir, *update, &copy))
            return;
    if (orders_memory(work))
        return;
    work->local_bytes += HEADER_BYTES + COPY_BYTES;
    VECTOR_PUSH(work->ir->memory, &work->tallies, copy);
    VECTOR_EACH (update, &updates)
        redirect(work, &copy, *update);
}

void tallies_lower(item *work)
{
    for (unsigned i = 0; i < work->kernel->argument_count && work->tallies.count < MAX_TALLIES; i++)
        try_argument(work, i);
}

static LLVMValueRef buffer_field(const item *work, const struct tally *copy,
                                 const LLVMValueRef *parameters, LLVMTypeRef type, size_t field)
{
    return ir_load_field(work->ir, type, parameters[ITEM_ARGUMENTS],
                         work->kernel->arguments[copy->argument].offset + field);
}

void tallies_open(const item *work, const LLVMValueRef *parameters, LLVMValueRef item_count)
{
    ir_unit *ir = work->ir;
    LLVMBuilderRef builder = ir->builder;
    VECTOR_EACH (copy, &work->tallies) {
        int64_t size = (int64_t)ir_size(ir, copy->type);
        LLVMValueRef bytes =
            buffer_field(work, copy, parameters, ir->i64, offsetof(weft_buffer_argument, bytes));
        bytes = LLVMBuildAnd(builder, bytes, ir_integer(ir->i64, -size), "");
        LLVMValueRef limit = ir_combine(
            ir, "llvm.umin", LLVMBuildMul(builder, item_count, ir_integer(ir->i64, 2 * size), ""),
            ir_integer(ir->i64, COPY_BYTES));
        bytes = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULE, bytes, limit, ""),
                                bytes, ir_integer(ir->i64, 0), "");
        LLVMBuildStore(builder, bytes, header_address(work, copy, parameters));

        ir_counter offset = ir_count(ir, ir_integer(ir->i64, 0), bytes);
        LLVMBuildStore(builder, reduction_neutral(copy->operation, copy->type),
                       element_address(work, copy, parameters, offset.value));
        ir_end_count(ir, &offset, ir_integer(ir->i64, size));
    }
}

void tallies_merge(const item *work, const LLVMValueRef *parameters)
{
    ir_unit *ir = work->ir;
    VECTOR_EACH (copy, &work->tallies) {
        LLVMValueRef buffer = buffer_field(work, copy, parameters, ir->pointer,
                                           offsetof(weft_buffer_argument, address));
        ir_counter offset =
            ir_count(ir, ir_integer(ir->i64, 0), bytes_in_use(work, copy, parameters));
        LLVMValueRef total = LLVMBuildLoad2(
            ir->builder, copy->type, element_address(work, copy, parameters, offset.value), "");
        ir_choice changed =
            ir_if(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, total,
                                    reduction_neutral(copy->operation, copy->type), ""));
        LLVMBuildAtomicRMW(ir->builder, copy->operation->merge,
                           ir_byte_offset(ir, buffer, offset.value), total,
                           LLVMAtomicOrderingMonotonic, false);
        ir_end_if(ir, changed);
        ir_end_count(ir, &offset, ir_integer(ir->i64, (int64_t)ir_size(ir, copy->type)));
    }
}
