// Private arrays live in scratch memory, which can hold megabytes and outlasts barriers.
//
// Where the kernel only loads and stores through an array's address, the slots' copies are
// interleaved in small granules: granule g of every slot, then granule g + 1 of every slot. Lanes
// that use the same index then touch one contiguous vector. Any other array lies whole in each
// slot.
#include "base/map.h"
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/lower/item.h"
#include "weft/launch.h"

enum {
    MAX_INTERLEAVED = 64 * 1024, // bytes: offsets in the whole group's copies then fit 32 bits
    MAX_GRANULE = 8,
};

typedef struct array {
    item *work;
    LLVMValueRef variable;
    ir_values pointers; // the variable and all that is derived from it
    ir_values accesses;

    map offsets; // pointer -> its distance from the start, as a 32-bit value
    unsigned granule;
    LLVMValueRef area, identity;
} array;

static bool can_be_split(const ir_unit *ir, LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access), element = ir_element_type(type);
    return ir_is_plain_access(access) && ir_is_scalar(element) && ir_bits(ir, element) % 8 == 0 &&
           (element == type || !ir_is_kind(element, LLVMPointerTypeKind));
}

// Returns false if the address is used for anything but loading and storing.
static bool find_accesses(array *found)
{
    if (!address_find_accesses(found->work->ir, found->variable, &found->pointers,
                               &found->accesses))
        return false;
    VECTOR_EACH (access, &found->accesses)
        if (!can_be_split(found->work->ir, *access))
            return false;
    return true;
}

// The commonest size of an element that is accessed.
static unsigned choose_granule(const array *found)
{
    unsigned votes[MAX_GRANULE + 1] = {0}, best = 1;
    VECTOR_EACH (access, &found->accesses) {
        uint64_t size = ir_size(found->work->ir, ir_element_type(ir_accessed_type(*access)));
        votes[min_u64(min_u64(size, LLVMGetAlignment(*access)), MAX_GRANULE)]++;
    }
    for (unsigned size = 2; size <= MAX_GRANULE; size *= 2)
        if (votes[size] >= votes[best])
            best = size;
    return best;
}

static LLVMValueRef offset_of(void *data, LLVMValueRef pointer);

static LLVMValueRef offset_of_step(array *found, LLVMValueRef step)
{
    ir_unit *ir = found->work->ir;
    address sum = address_of_step(ir, step);
    LLVMValueRef offset = offset_of(found, sum.base);
    LLVMPositionBuilderBefore(ir->builder, step);
    offset = LLVMBuildAdd(ir->builder, offset, ir_integer(ir->i32, sum.offset), "");
    VECTOR_EACH (term, &sum.terms) {
        LLVMValueRef index = LLVMBuildIntCast2(ir->builder, term->index, ir->i32, true, "");
        offset = LLVMBuildAdd(
            ir->builder, offset,
            LLVMBuildMul(ir->builder, index, ir_integer(ir->i32, term->scale), ""), "");
    }
    return offset;
}

static LLVMValueRef offset_of(void *data, LLVMValueRef pointer)
{
    array *found = data;
    ir_unit *ir = found->work->ir;
    LLVMValueRef offset = map_get(&found->offsets, pointer);
    if (offset)
        return offset;
    if (address_is_step(pointer)) {
        offset = offset_of_step(found, pointer);
    } else if (address_is_cast(pointer)) {
        offset = offset_of(found, LLVMGetOperand(pointer, 0));
    } else if (LLVMIsAPHINode(pointer)) {
        offset = ir_mirror_phi(ir, pointer, ir->i32, &found->offsets, offset_of, found);
    } else if (LLVMIsASelectInst(pointer)) {
        LLVMValueRef yes = offset_of(found, LLVMGetOperand(pointer, 1));
        LLVMValueRef no = offset_of(found, LLVMGetOperand(pointer, 2));
        LLVMPositionBuilderBefore(ir->builder, pointer);
        offset = LLVMBuildSelect(ir->builder, LLVMGetOperand(pointer, 0), yes, no, "");
    } else {
        offset = ir_integer(ir->i32, 0);
    }
    map_put(ir->memory, &found->offsets, pointer, offset);
    return offset;
}

// The address of `bytes` bytes that lie within one granule.
static LLVMValueRef interleaved_address(const array *found, LLVMValueRef offset, unsigned bytes)
{
    ir_unit *ir = found->work->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef function = found->work->function;
    LLVMValueRef within =
        bytes == found->granule
            ? ir_integer(ir->i32, 0)
            : LLVMBuildAnd(builder, offset, ir_integer(ir->i32, found->granule - 1), "");
    LLVMValueRef row = LLVMBuildNSWMul(builder, LLVMBuildSub(builder, offset, within, ""),
                                       LLVMGetParam(function, ITEM_SLOT_COUNT), "");
    LLVMValueRef column = LLVMBuildNSWMul(builder, LLVMGetParam(function, ITEM_SLOT),
                                          ir_integer(ir->i32, found->granule), "");
    LLVMValueRef total =
        LLVMBuildNSWAdd(builder, LLVMBuildNSWAdd(builder, row, within, ""), column, "");
    return ir_byte_offset(ir, found->area, LLVMBuildSExt(builder, total, ir->i64, ""));
}

static LLVMValueRef reinterpret(ir_unit *ir, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    if (ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind))
        value = LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
    if (ir_is_kind(type, LLVMPointerTypeKind))
        return LLVMBuildIntToPtr(ir->builder, LLVMBuildBitCast(ir->builder, value, ir->i64, ""),
                                 type, "");
    return LLVMBuildBitCast(ir->builder, value, type, "");
}

// Replaces an access by one for each granule that it touches.
static void interleave_access(array *found, LLVMValueRef access)
{
    ir_unit *ir = found->work->ir;
    LLVMTypeRef type = ir_accessed_type(access);
    unsigned size = ir_bits(ir, type) / 8;
    unsigned bytes = min_u64(min_u64(found->granule, LLVMGetAlignment(access)), size & -size);
    LLVMTypeRef piece_type =
        ir_size(ir, ir_element_type(type)) == bytes && !ir_is_kind(type, LLVMPointerTypeKind)
            ? ir_element_type(type)
            : LLVMIntTypeInContext(ir->context, 8 * bytes);
    unsigned count = size / bytes;
    LLVMTypeRef whole_type = count > 1 ? LLVMVectorType(piece_type, count) : piece_type;

    LLVMValueRef start = offset_of(found, ir_accessed_address(access));
    LLVMPositionBuilderBefore(ir->builder, access);
    bool stores = LLVMIsAStoreInst(access);
    LLVMValueRef whole =
        stores ? reinterpret(ir, LLVMGetOperand(access, 0), whole_type) : LLVMGetPoison(whole_type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = ir_integer(ir->i32, i), piece;
        LLVMValueRef offset = LLVMBuildAdd(ir->builder, start, ir_integer(ir->i32, i * bytes), "");
        LLVMValueRef pointer = interleaved_address(found, offset, bytes);
        if (stores) {
            piece = LLVMBuildStore(
                ir->builder,
                count > 1 ? LLVMBuildExtractElement(ir->builder, whole, index, "") : whole,
                pointer);
        } else {
            piece = LLVMBuildLoad2(ir->builder, piece_type, pointer, "");
            whole =
                count > 1 ? LLVMBuildInsertElement(ir->builder, whole, piece, index, "") : piece;
        }
        alias_mark(ir, &found->work->scopes, piece, ALIAS_PRIVATE_ARRAYS);
        ir_set_metadata(ir, piece, ALIAS_ARRAY_TAG, found->identity);
    }
    if (!stores)
        LLVMReplaceAllUsesWith(access, reinterpret(ir, whole, type));
    LLVMInstructionEraseFromParent(access);
}

static void interleave(array *found, uint64_t size)
{
    item *work = found->work;
    VECTOR_EACH (access, &found->accesses)
        LLVMSetAlignment(*access, alignment_in_private_array(work->ir, *access, MAX_GRANULE));
    found->granule = choose_granule(found);
    ir_position_at_entry(work->ir, work->function);
    uint64_t offset = item_reserve(work, round_up(size, found->granule), found->granule);
    found->area = item_area(work, work->function, offset);
    found->identity = LLVMMDNodeInContext(
        work->ir->context, (LLVMValueRef[]){ir_integer(work->ir->i64, (int64_t)offset)}, 1);
    // An offset may be computed from a value that the array itself held, so find all offsets
    // before any load is replaced.
    VECTOR_EACH (access, &found->accesses)
        offset_of(found, ir_accessed_address(*access));
    VECTOR_EACH (access, &found->accesses)
        interleave_access(found, *access);
    VECTOR_EACH (pointer, &found->pointers)
        LLVMReplaceAllUsesWith(*pointer, LLVMGetPoison(LLVMTypeOf(*pointer)));
    VECTOR_EACH (pointer, &found->pointers)
        LLVMInstructionEraseFromParent(*pointer);
}

static void place_whole(item *work, LLVMValueRef variable, uint64_t size)
{
    ir_unit *ir = work->ir;
    uint64_t alignment = LLVMGetAlignment(variable);
    bool realigned = alignment > WEFT_ALIGNMENT;
    size = round_up(size, alignment);
    ir_position_at_entry(ir, work->function);
    LLVMValueRef area = item_area(
        work, work->function, item_reserve(work, size + (realigned ? alignment : 0), alignment));
    if (realigned)
        area = item_align(work, area, alignment);
    LLVMValueRef slot =
        LLVMBuildZExt(ir->builder, LLVMGetParam(work->function, ITEM_SLOT), ir->i64, "");
    ir_replace(variable, ir_byte_offset(ir, area,
                                        LLVMBuildNUWMul(ir->builder, slot,
                                                        ir_integer(ir->i64, (int64_t)size), "")));
}

void lower_private_arrays(item *work)
{
    ir_unit *ir = work->ir;
    ir_values variables = {0};
    IR_EACH_IN_FUNCTION (instruction, work->function)
        if (LLVMIsAAllocaInst(instruction))
            VECTOR_PUSH(ir->memory, &variables, instruction);

    VECTOR_EACH (variable, &variables) {
        int64_t count = 1;
        ir_is_integer(LLVMGetOperand(*variable, 0), &count);
        uint64_t size = ir_size(ir, LLVMGetAllocatedType(*variable)) * (uint64_t)count;
        array found = {.work = work, .variable = *variable};
        if (size <= MAX_INTERLEAVED && find_accesses(&found))
            interleave(&found, size);
        else
            place_whole(work, *variable, size);
    }
}
