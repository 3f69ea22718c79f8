#include "compiler/lower/checks.h"

#include "base/numbers.h"
#include "compiler/lower/flatten.h"
#include "compiler/lower/item.h"
#include "compiler/lower/objects.h"
#include "compiler/lower/sites.h"
#include "weft/faults.h"
#include "weft/traps.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define CHECKED_TAG "weft.checked"
#define REPORTER "weft.report"

typedef struct checker {
    ir_unit *ir;
    const program_binary *binary;
    object_tracker objects;
} checker;

// One run of bytes that an instruction touches.
typedef struct access {
    LLVMValueRef instruction, pointer, bytes;
    unsigned alignment; // that it must have; one for all but vectors
    bool writes;
    bool is_silent; // a call of the race checker, which must not look at a bad address either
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

static LLVMValueRef is_bad(ir_unit *ir, const access *use, const address *place, LLVMValueRef size)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef offset = object_distance(ir, place, 1), bad;
    int64_t bytes;
    if (ir_is_integer(use->bytes, &bytes))
        bad = overruns(ir, *place, bytes, size);
    else
        bad = compare(ir, LLVMIntUGT, use->bytes, ir_combine(ir, "llvm.usub.sat", size, offset));
    if (use->alignment > 1) {
        LLVMValueRef excess =
            LLVMBuildAnd(builder, offset, ir_integer(ir->i64, use->alignment - 1), "");
        bad = LLVMBuildOr(builder, bad, LLVMBuildIsNotNull(builder, excess, ""), "");
    }
    if (is_small(size))
        return bad;
    return LLVMBuildAnd(builder, bad,
                        compare(ir, LLVMIntNE, size, ir_integer(ir->i64, OBJECT_UNBOUNDED)), "");
}

// Reports

// Values of LLVM's `memory` attribute.
enum {
    NO_MEMORY = 0,
    INACCESSIBLE_MEMORY = 3 << 2,
};

static void limit_effects(const ir_unit *ir, LLVMValueRef function, uint64_t memory)
{
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            ir_attribute(ir, "memory", memory));
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "nounwind");
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "willreturn");
}

static LLVMValueRef call_primitive(ir_unit *ir, const char *name, LLVMTypeRef result,
                                   LLVMValueRef dimension)
{
    LLVMValueRef call = ir_call_named(ir, name, result, &dimension, dimension != NULL);
    limit_effects(ir, ir_callee(call), NO_MEMORY);
    return call;
}

static const char *line_of(const checker *pass, LLVMValueRef instruction)
{
    const char *line = site_describe(pass->ir, pass->binary, instruction);
    return line ? line : "an unknown line";
}

// Lanes call an import one by one. A function around it has that loop once, not at every access.
static void define_reporter(ir_unit *ir, LLVMValueRef function)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(ir->builder);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "noinline");
    limit_effects(ir, function, INACCESSIBLE_MEMORY);
    LLVMValueRef *arguments = ARENA_NEW(ir->memory, LLVMValueRef, LLVMCountParams(function));
    LLVMGetParams(function, arguments);
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    LLVMValueRef call =
        ir_call_named(ir, WEFT_BAD_ACCESS_SYMBOL, ir->none, arguments, LLVMCountParams(function));
    LLVMInstructionSetDebugLoc(call, NULL);
    LLVMInstructionSetDebugLoc(LLVMBuildRet(ir->builder, ir_integer(ir->i32, 0)), NULL);
    LLVMPositionBuilderAtEnd(ir->builder, here);
}

static void report(const checker *pass, const access *use, const object_view *object,
                   const address *place)
{
    ir_unit *ir = pass->ir;
    uint32_t flags = (use->writes ? WEFT_BAD_ACCESS_WRITES : 0) |
                     use->alignment << WEFT_BAD_ACCESS_ALIGNMENT_SHIFT;
    LLVMValueRef ids[3];
    for (unsigned d = 0; d < 3; d++)
        ids[d] = call_primitive(ir, "__weft_global_id", ir->i64, ir_integer(ir->i32, d));
    LLVMValueRef arguments[] = {
        pass->objects.launch,
        ir_string(ir, line_of(pass, use->instruction)),
        ir_integer(ir->i32, flags),
        LLVMBuildZExtOrBitCast(ir->builder, use->bytes, ir->i64, ""),
        object->fields[OBJECT_NAME],
        object->fields[OBJECT_BYTES],
        object_distance(ir, place, 1),
        ids[0],
        ids[1],
        ids[2],
    };
    // Only functions with a result get a vector form.
    LLVMValueRef reporter =
        ir_callee(ir_call_named(ir, REPORTER, ir->i32, arguments, COUNT_OF(arguments)));
    if (LLVMIsDeclaration(reporter))
        define_reporter(ir, reporter);
}

bool checks_use_alone(LLVMValueRef value)
{
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!ir_calls(user, REPORTER) && !ir_calls(user, WEFT_TRAP_SYMBOL) &&
            !ir_calls(user, WEFT_ASSERTION_SYMBOL) &&
            !(LLVMIsACastInst(user) && checks_use_alone(user)))
            return false;
    }
    return true;
}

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

static void guard(checker *pass, const access *use)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef instruction = use->instruction;
    address place = address_of(ir, use->pointer);
    const object_view *object = object_of_base(&pass->objects, place.base);
    if (!LLVMIsNull(object->fields[OBJECT_OFFSET]))
        VECTOR_PUSH(ir->memory, &place.terms, {object->fields[OBJECT_OFFSET], 1, false});
    LLVMPositionBuilderBefore(ir->builder, instruction);
    LLVMValueRef bad =
        is_bad(ir, use, &place, object->fields[use->writes ? OBJECT_WRITABLE : OBJECT_BYTES]);
    if (LLVMIsNull(bad))
        return;

    LLVMBasicBlockRef after = ir_open_gap(ir, instruction);
    ir_choice choice = ir_if_rarely(ir, bad);
    if (!use->is_silent)
        report(pass, use, object, &place);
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

// Returns how many runs of bytes the instruction touches.
static unsigned list_accesses(const ir_unit *ir, LLVMValueRef instruction, access found[2])
{
    LLVMValueRef pointer = ir_accessed_address(instruction);
    if (pointer) {
        LLVMTypeRef type = ir_accessed_type(instruction);
        bool is_aligned_vector = ir_is_kind(type, LLVMVectorTypeKind) &&
                                 LLVMGetAlignment(instruction) >= ir_size(ir, type);
        found[0] = (access){instruction, pointer,
                            ir_integer(ir->i64, (int64_t)LLVMStoreSizeOfType(ir->layout, type)),
                            is_aligned_vector ? ir_size(ir, type) : 1,
                            .writes = !LLVMIsALoadInst(instruction)};
        return 1;
    }
    bool is_race_check = ir_calls(instruction, "weft_race_access");
    if (!is_race_check && !LLVMIsAMemIntrinsic(instruction))
        return 0;
    LLVMValueRef source = LLVMGetOperand(instruction, is_race_check ? 4 : 1);
    found[0] = found[1] =
        (access){instruction, LLVMGetOperand(instruction, 0),
                 LLVMGetOperand(instruction, is_race_check ? 1 : 2), 1, .is_silent = is_race_check};
    found[0].writes = !is_race_check;
    found[1].pointer = source;
    return LLVMIsAMemSetInst(instruction) || (is_race_check && LLVMIsNull(source)) ? 1 : 2;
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
    pass->objects.launch =
        call_primitive(ir, "__weft_launch", LLVMPointerTypeInContext(ir->context, IR_GLOBAL), NULL);
    // Guarding a load of a pointer hides where that came from, so objects are found first.
    VECTOR_EACH (instruction, &chosen)
        for (unsigned i = list_accesses(ir, *instruction, uses); i-- > 0;)
            object_of_base(&pass->objects, address_of(ir, uses[i].pointer).base);
    // Backwards, each split of a block has little to move.
    while (chosen.count) {
        LLVMValueRef instruction = chosen.items[--chosen.count];
        for (unsigned i = list_accesses(ir, instruction, uses); i-- > 0;)
            guard(pass, &uses[i]);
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
        const char *line = line_of(pass, call);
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
