#include "compiler/lower/checks.h"

#include "base/numbers.h"
#include "compiler/lower/fault_calls.h"
#include "compiler/lower/flatten.h"
#include "compiler/lower/item.h"
#include "compiler/lower/operand_checks.h"
#include "compiler/lower/subscripts.h"
#include "weft/traps.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define CHECKED_TAG "weft.checked"

enum {
    MOST_MOVES = 256 // of a vector's components, between its load and its store
};

// One run of bytes that an instruction touches.
typedef struct access {
    LLVMValueRef instruction, pointer, bytes;
    unsigned alignment; // that it must have
    // A weft_use. It is zero for a load that is a part of a store, which makes the report.
    unsigned use;
} access;

// Tests

static LLVMValueRef compare(ir_unit *ir, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(ir->builder, predicate, a, b, "");
}

static int64_t common_unit(const address *place)
{
    uint64_t unit = 0;
    VECTOR_EACH (term, &place->terms) {
        for (uint64_t other = term->scale; other;) {
            uint64_t rest = unit % other;
            unit = other;
            other = rest;
        }
    }
    return unit && unit < VARIANT_SMALL_LIMIT >> 8 ? (int64_t)unit : 1;
}

static bool is_small(LLVMValueRef size)
{
    int64_t number;
    return LLVMIsAZExtInst(size) ||
           (ir_is_integer(size, &number) && number >= 0 && number < VARIANT_SMALL_LIMIT);
}

// Compares an index with a count of elements rather than an offset with a size. That usually takes
// one comparison of 32-bit lanes, which the vectoriser may even turn into a loop bound.
static LLVMValueRef overruns(ir_unit *ir, address place, int64_t bytes, LLVMValueRef size)
{
    LLVMBuilderRef builder = ir->builder;
    int64_t unit = common_unit(&place), within = (place.offset % unit + unit) % unit;
    place.offset -= within;
    LLVMValueRef index = object_distance(ir, &place, unit);

    LLVMTypeRef type = is_small(size) && bytes < VARIANT_SMALL_LIMIT ? ir->i32 : ir->i64;
    LLVMValueRef count = LLVMBuildTruncOrBitCast(builder, size, type, "");
    int64_t spare = unit - within - bytes, known; // in the last element, after the access
    if (ir_is_integer(size, &known))
        count = ir_integer(type, known + spare > 0 ? known + spare : 0);
    else if (spare >= 0)
        count = LLVMBuildAdd(builder, count, ir_integer(type, spare), "");
    else
        count = ir_combine(ir, "llvm.usub.sat", count, ir_integer(type, -spare));
    count = LLVMBuildUDiv(builder, count, ir_integer(type, unit), "");
    if ((LLVMIsASExtInst(index) || LLVMIsAZExtInst(index)) &&
        LLVMTypeOf(LLVMGetOperand(index, 0)) == type)
        return compare(ir, LLVMIntUGE, LLVMGetOperand(index, 0), count);
    return compare(ir, LLVMIntUGE, index, LLVMBuildZExtOrBitCast(builder, count, ir->i64, ""));
}

static LLVMValueRef is_outside(ir_unit *ir, const access *use, const address *place,
                               LLVMValueRef size)
{
    int64_t bytes;
    if (ir_is_integer(use->bytes, &bytes))
        return overruns(ir, *place, bytes, size);
    return compare(ir, LLVMIntUGT, LLVMBuildZExtOrBitCast(ir->builder, use->bytes, ir->i64, ""),
                   ir_combine(ir, "llvm.usub.sat", size, object_distance(ir, place, 1)));
}

// Leaves out whole steps, so that what remains is usually constant or the same for all items.
static LLVMValueRef is_misaligned(ir_unit *ir, const address *place, unsigned alignment)
{
    address rest = {.offset = place->offset};
    VECTOR_EACH (term, &place->terms)
        if (term->scale % alignment)
            VECTOR_PUSH(ir->memory, &rest.terms, *term);
    LLVMValueRef excess = LLVMBuildAnd(ir->builder, object_distance(ir, &rest, 1),
                                       ir_integer(ir->i64, alignment - 1), "");
    return LLVMBuildIsNotNull(ir->builder, excess, "");
}

// A kernel may pick its offsets into an array of bytes by testing their addresses. They are then
// right, if the array's own address is.
static void align_variable(LLVMValueRef base, unsigned alignment)
{
    if ((LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base)) &&
        LLVMGetAlignment(base) < alignment)
        LLVMSetAlignment(base, alignment);
}

// Guards

// Zero, but an exchange seems to succeed, or the loop around it would never end.
static LLVMValueRef stand_in(ir_unit *ir, LLVMValueRef instruction)
{
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(instruction));
    if (!LLVMIsAAtomicCmpXchgInst(instruction))
        return zero;
    LLVMValueRef found =
        LLVMBuildInsertValue(ir->builder, zero, LLVMGetOperand(instruction, 1), 0, "");
    return LLVMBuildInsertValue(ir->builder, found, ir_integer(ir->i1, 1), 1, "");
}

// A struct that is not loaded is zero too, rather than uninitialised.
static void clear_destination(ir_unit *ir, LLVMValueRef copy)
{
    ir_tag(ir,
           LLVMBuildMemSet(ir->builder, LLVMGetOperand(copy, 0), ir_integer(ir->i8, 0),
                           LLVMGetOperand(copy, 2), 1),
           CHECKED_TAG);
}

// The place of an access within its object.
static address locate(checker *pass, const access *use, const object_view **object)
{
    address place = address_of(pass->ir, use->pointer);
    *object = object_of_base(&pass->objects, place.base);
    LLVMValueRef offset = (*object)->fields[OBJECT_OFFSET];
    int64_t known;
    if (ir_is_integer(offset, &known))
        place.offset = (int64_t)((uint64_t)place.offset + (uint64_t)known);
    else
        VECTOR_PUSH(pass->ir->memory, &place.terms, {offset, 1, false});
    LLVMPositionBuilderBefore(pass->ir->builder, use->instruction);
    return place;
}

static fault_call describe(ir_unit *ir, const access *use, const object_view *object,
                           const address *place)
{
    return (fault_call){use->instruction,
                        LLVMIsAtomic(use->instruction) ? WEFT_CHECK_ATOMIC : WEFT_CHECK_ACCESS,
                        use->use,
                        use->alignment,
                        object->fields[OBJECT_RECORD],
                        {object_distance(ir, place, 1),
                         LLVMBuildZExtOrBitCast(ir->builder, use->bytes, ir->i64, "")}};
}

static void check_subscripts(checker *pass, const access *use)
{
    ir_unit *ir = pass->ir;
    subscript_list found = subscripts_of(ir, use->pointer);
    VECTOR_EACH (each, &found) {
        const object_view *object;
        address place = locate(pass, use, &object);
        int64_t bytes; // a variable's own bounds are tested anyway
        if (ir_is_integer(object->fields[OBJECT_REACH], &bytes) && (uint64_t)bytes == each->bytes)
            continue;
        LLVMValueRef index = LLVMBuildIntCast2(ir->builder, each->index, ir->i64, true, "");
        fault_call call = describe(ir, use, object, &place);
        call.check = WEFT_CHECK_SUBSCRIPT;
        call.number = each->length;
        call.values[2] = index;
        fault_report_if(pass,
                        compare(ir, LLVMIntUGE, index, ir_integer(ir->i64, (int64_t)each->length)),
                        &call);
    }
}

static void guard(checker *pass, const access *use)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef instruction = use->instruction;
    const object_view *object;
    address place = locate(pass, use, &object);
    if (object_is_unbounded(object))
        return;
    LLVMValueRef bad = is_outside(ir, use, &place, object->fields[OBJECT_REACH + use->use]);
    LLVMValueRef misaligned = is_misaligned(ir, &place, use->alignment);
    if (!LLVMIsNull(misaligned)) {
        align_variable(place.base, use->alignment);
        bad = LLVMBuildOr(ir->builder, bad, misaligned, "");
    }
    if (LLVMIsNull(bad))
        return;

    LLVMBasicBlockRef after = ir_open_gap(ir, instruction);
    ir_choice choice = ir_if_rarely(ir, bad);
    if (use->use) {
        fault_call call = describe(ir, use, object, &place);
        LLVMValueRef goes_ahead = fault_report(pass, &call);
        // The only other fault of a variable is an overrun, which never does.
        if (!LLVMIsAConstant(object->fields[OBJECT_RECORD]) || !LLVMIsNull(misaligned)) {
            LLVMBasicBlockRef skip = ir_add_block(ir, "skip");
            LLVMBuildCondBr(ir->builder, goes_ahead, choice.next, skip);
            LLVMMoveBasicBlockAfter(skip, LLVMGetInsertBlock(ir->builder));
            LLVMPositionBuilderAtEnd(ir->builder, skip);
        }
    }
    if (LLVMIsAMemIntrinsic(instruction) && use->use == WEFT_READS)
        clear_destination(ir, instruction);
    bool has_result = ir_is_used(instruction);
    LLVMValueRef instead = has_result ? stand_in(ir, instruction) : NULL, result = instead;
    ir_else(ir, &choice);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(ir->builder, instruction);
    ir_end_if_merging(ir, choice, &instead, &result, has_result);
    LLVMBuildBr(ir->builder, after);
    if (has_result) {
        LLVMReplaceAllUsesWith(instruction, result);
        LLVMSetOperand(result, 1, instruction);
    }
}

// The source's type may promise less than is natural, as a packed struct or vloadn does, or more.
static unsigned required_alignment(const ir_unit *ir, LLVMValueRef instruction)
{
    LLVMTypeRef type = ir_accessed_type(instruction);
    unsigned promised = LLVMGetAlignment(instruction);
    if (promised < LLVMABIAlignmentOfType(ir->layout, type))
        type = ir_element_type(type);
    return min_u64(promised, LLVMABIAlignmentOfType(ir->layout, type));
}

// Whether a vector's components are only moved about, and stored where they came from. That is how
// a SPIR-V module replaces some of them.
static bool is_only_stored_back(LLVMValueRef value, LLVMValueRef pointer, unsigned *budget)
{
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        bool moves = LLVMIsAShuffleVectorInst(user) || LLVMIsAInsertElementInst(user) ||
                     LLVMIsAExtractElementInst(user);
        if (LLVMIsAStoreInst(user) && ir_accessed_address(user) == pointer)
            continue;
        if (!moves || (*budget)-- == 0 || !is_only_stored_back(user, pointer, budget))
            return false;
    }
    return true;
}

static unsigned use_of(LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction))
        return LLVMIsAStoreInst(instruction) ? WEFT_WRITES : WEFT_READS | WEFT_WRITES;
    bool is_vector = ir_is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind);
    unsigned budget = MOST_MOVES;
    return is_vector && is_only_stored_back(instruction, ir_accessed_address(instruction), &budget)
               ? 0
               : WEFT_READS;
}

// Returns how many runs of bytes the instruction touches.
static unsigned list_accesses(const ir_unit *ir, LLVMValueRef instruction, access found[2])
{
    LLVMValueRef pointer = ir_accessed_address(instruction);
    if (pointer) {
        uint64_t bytes = LLVMStoreSizeOfType(ir->layout, ir_accessed_type(instruction));
        found[0] = (access){instruction, pointer, ir_integer(ir->i64, (int64_t)bytes),
                            required_alignment(ir, instruction), use_of(instruction)};
        return 1;
    }
    if (!LLVMIsAMemIntrinsic(instruction))
        return 0;
    LLVMValueRef bytes = LLVMGetOperand(instruction, 2);
    found[0] = (access){instruction, LLVMGetOperand(instruction, 0), bytes, 1, WEFT_WRITES};
    found[1] = (access){instruction, LLVMGetOperand(instruction, 1), bytes, 1, WEFT_READS};
    return LLVMIsAMemSetInst(instruction) ? 1 : 2;
}

static bool touches_a_variable(const ir_unit *ir, const access *uses, unsigned count)
{
    bool touches = false;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef base = address_of(ir, uses[i].pointer).base;
        if (!LLVMIsAAllocaInst(base) && !LLVMIsAArgument(base) && !LLVMIsAConstant(base))
            return false;
        touches |= LLVMIsAAllocaInst(base) != NULL;
    }
    return touches;
}

static void guard_all(checker *pass, bool only_variables)
{
    ir_unit *ir = pass->ir;
    ir_values chosen = {0};
    access uses[2];
    IR_EACH_IN_FUNCTION (instruction, pass->objects.function) {
        unsigned count = list_accesses(ir, instruction, uses);
        if (count && !ir_metadata(ir, instruction, CHECKED_TAG) &&
            !ir_metadata(ir, instruction, "invariant.load") &&
            (!only_variables || touches_a_variable(ir, uses, count)))
            VECTOR_PUSH(ir->memory, &chosen, instruction);
    }
    ir_position_at_entry(ir, pass->objects.function);
    pass->objects.views = (map){0};
    pass->objects.launch = fault_launch(ir);
    if (!only_variables)
        operand_checks_insert(pass);
    // Guarding a load of a pointer hides where that came from, so objects are found first.
    VECTOR_EACH (instruction, &chosen)
        for (unsigned i = list_accesses(ir, *instruction, uses); i-- > 0;)
            object_of_base(&pass->objects, address_of(ir, uses[i].pointer).base);
    // Backwards, each split of a block has little to move.
    while (chosen.count) {
        LLVMValueRef instruction = chosen.items[--chosen.count];
        // The test of a copy's destination comes first, and so encloses all that writes there.
        for (unsigned i = 0, count = list_accesses(ir, instruction, uses); i < count; i++) {
            if (uses[i].use)
                check_subscripts(pass, &uses[i]);
            guard(pass, &uses[i]);
        }
        ir_tag(ir, instruction, CHECKED_TAG);
    }
}

// Two barriers that LLVM had merged could not be told apart.
static void label_barriers(const checker *pass)
{
    const ir_unit *ir = pass->ir;
    IR_EACH_IN_FUNCTION (call, pass->objects.function) {
        if (!ir_calls(call, ITEM_BARRIER))
            continue;
        const char *line = fault_line(pass, call);
        LLVMValueRef text = LLVMMDStringInContext(ir->context, line, strlen(line));
        ir_set_metadata(ir, call, CHECKS_LINE_TAG, LLVMMDNodeInContext(ir->context, &text, 1));
        LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, ir_attribute(ir, "nomerge", 0));
    }
}

void lower_checks(ir_unit *ir, const program_binary *binary, const kernel_signature *kernel,
                  const variant *facts)
{
    LLVMValueRef function = item_hidden_function(ir, kernel->name);
    checker pass = {ir, binary,
                    .objects = {ir, kernel, facts->flags & VARIANT_SMALL_BUFFERS,
                                binary->variables.bytes, .function = function}};
    flatten_kernel(ir, function);
    // SROA shows where pointers that passed through structs come from. But it also deletes
    // accesses at constant places outside a variable, so those are guarded first.
    guard_all(&pass, true);
    ir_run_passes(ir, function, "sroa<preserve-cfg>");
    guard_all(&pass, false);
    label_barriers(&pass);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

bool checks_use_alone(LLVMValueRef value)
{
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!fault_is_call(user) && !ir_calls(user, WEFT_TRAP_SYMBOL) &&
            !ir_calls(user, WEFT_ASSERTION_SYMBOL) &&
            !(LLVMIsACastInst(user) && checks_use_alone(user)))
            return false;
    }
    return true;
}
