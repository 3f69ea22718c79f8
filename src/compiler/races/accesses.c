#include "compiler/races/accesses.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/lower/item.h"
#include "compiler/races/marks.h"
#include "compiler/races/shadows.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

// On the load of a vector: a bit for each component that the program reads.
#define COMPONENTS_TAG "weft.components"

static_assert(sizeof(weft_access) == sizeof(uint64_t), "it is passed as a number");

typedef struct watcher {
    shadow_model model; // first, since its functions find the watcher by it
    ir_unit *ir;
    site_table *sites;
    LLVMValueRef kernel;
    uint64_t written_arguments;
    uint16_t access_count;
    map guesses;        // the values that a compare-and-exchange expects
    map temporaries[2]; // by type: for a value's unset bits, and for the value
} watcher;

static unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

// Components

// A subscript may be computed after the load, so its component is loaded anew.
static void load_component(ir_unit *ir, LLVMValueRef load, LLVMValueRef extraction)
{
    LLVMPositionBuilderBefore(ir->builder, extraction);
    LLVMValueRef index =
        LLVMBuildIntCast2(ir->builder, LLVMGetOperand(extraction, 1), ir->i64, false, "");
    LLVMValueRef component = LLVMBuildLoad2(ir->builder, LLVMTypeOf(extraction),
                                            ir_component_address(ir, load, index), "");
    if (LLVMGetAlignment(load) < LLVMGetAlignment(component))
        LLVMSetAlignment(component, LLVMGetAlignment(load));
    LLVMSetVolatile(component, LLVMGetVolatile(load));
    ir_replace(extraction, component);
    LLVMInstructionEraseFromParent(load);
}

static void separate_components(ir_unit *ir, LLVMValueRef load, LLVMValueRef user)
{
    uint64_t count = LLVMGetVectorSize(LLVMTypeOf(load)), read = 0;
    int64_t index = 0;
    if (LLVMIsAExtractElementInst(user) && !ir_is_integer(LLVMGetOperand(user, 1), &index)) {
        load_component(ir, load, user);
        return;
    }
    bool shuffles = LLVMIsAShuffleVectorInst(user) != NULL;
    for (unsigned i = 0; i < (shuffles ? LLVMGetNumMaskElements(user) : 1); i++) {
        uint64_t source = shuffles ? LLVMGetMaskValue(user, i) : index;
        read |= source < count ? UINT64_C(1) << source : 0;
    }
    if (read != (UINT64_C(1) << count) - 1)
        ir_set_metadata(ir, load, COMPONENTS_TAG,
                        LLVMMDNodeInContext(
                            ir->context, &(LLVMValueRef){ir_integer(ir->i64, (int64_t)read)}, 1));
}

static bool is_partly_read(const ir_unit *ir, LLVMValueRef load)
{
    LLVMValueRef user = LLVMIsALoadInst(load) ? ir_only_user(load) : NULL;
    LLVMTypeRef type = LLVMTypeOf(load);
    return user && (LLVMIsAExtractElementInst(user) || LLVMIsAShuffleVectorInst(user)) &&
           LLVMGetOperand(user, 0) == load && space_of(LLVMGetOperand(load, 0)) != IR_PRIVATE &&
           LLVMGetVectorSize(type) < 64 && ir_bits(ir, LLVMGetElementType(type)) % 8 == 0;
}

void accesses_separate_components(ir_unit *ir)
{
    ir_values loads = {0};
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (load, function)
            if (is_partly_read(ir, load) && marks_is_own(function))
                VECTOR_PUSH(ir->memory, &loads, load);
    VECTOR_EACH (load, &loads)
        separate_components(ir, *load, ir_only_user(*load));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

// Describing an access

// A bit for each argument that the pointer may point into.
static uint64_t arguments_behind(const watcher *pass, LLVMValueRef pointer, map *seen)
{
    LLVMValueRef base = address_of(pass->ir, pointer).base;
    if (map_get(seen, base) || LLVMIsAConstant(base) || space_of(base) == IR_PRIVATE ||
        space_of(base) == IR_LOCAL || ir_calls(base, "__weft_program_data"))
        return 0;
    map_put(pass->ir->memory, seen, base, base);
    for (unsigned i = 0; i < min_u64(LLVMCountParams(pass->kernel), WEFT_ANY_ARGUMENT); i++)
        if (base == LLVMGetParam(pass->kernel, i))
            return UINT64_C(1) << i;
    if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base))
        return UINT64_MAX;
    uint64_t found = 0;
    for (unsigned i = LLVMIsASelectInst(base) ? 1 : 0; i < ir_input_count(base); i++)
        found |= arguments_behind(pass, LLVMGetOperand(base, i), seen);
    return found;
}

static LLVMValueRef in_space(const ir_unit *ir, weft_access access, enum weft_space space)
{
    int64_t number;
    access.space = space;
    memcpy(&number, &access, sizeof number);
    return ir_integer(ir->i64, number);
}

static weft_access describe(watcher *pass, LLVMValueRef instruction, LLVMValueRef pointer,
                            unsigned flags)
{
    uint64_t arguments = arguments_behind(pass, pointer, &(map){0});
    if (flags & WEFT_ACCESS_WRITES)
        pass->written_arguments |= arguments;
    if (instruction && ir_metadata(pass->ir, instruction, MARK_WHOLE_TAG))
        flags |= WEFT_ACCESS_WHOLE;
    return (weft_access){
        .flags = flags,
        .argument = is_power_of_two(arguments) ? __builtin_ctzll(arguments) : WEFT_ANY_ARGUMENT,
        .site = instruction ? LLVMConstIntGetZExtValue(tables_site(pass->sites, instruction))
                            : WEFT_UNKNOWN_SITE,
        .number = pass->access_count++,
    };
}

// `instruction` may be NULL.
static LLVMValueRef build_access(watcher *pass, LLVMValueRef instruction, LLVMValueRef pointer,
                                 unsigned flags)
{
    ir_unit *ir = pass->ir;
    weft_access access = describe(pass, instruction, pointer, flags);
    unsigned space = space_of(address_of(ir, pointer).base);
    space = space == IR_GENERIC ? space_of(pointer) : space;
    if (space != IR_GENERIC)
        return in_space(ir, access,
                        space == IR_PRIVATE ? WEFT_SPACE_PRIVATE
                        : space == IR_LOCAL ? WEFT_SPACE_LOCAL
                                            : WEFT_SPACE_GLOBAL);
    LLVMValueRef shared = LLVMBuildSelect(
        ir->builder, ir_call_named(ir, "__weft_is_local", ir->i1, &pointer, 1),
        in_space(ir, access, WEFT_SPACE_LOCAL), in_space(ir, access, WEFT_SPACE_GLOBAL), "");
    return LLVMBuildSelect(ir->builder, ir_call_named(ir, "__weft_is_private", ir->i1, &pointer, 1),
                           in_space(ir, access, WEFT_SPACE_PRIVATE), shared, "");
}

static unsigned flags_of(LLVMValueRef instruction)
{
    unsigned flags = LLVMIsALoadInst(instruction) ? 0 : WEFT_ACCESS_WRITES;
    if (!LLVMIsAtomic(instruction))
        return flags;
    LLVMAtomicOrdering order = LLVMIsAAtomicCmpXchgInst(instruction)
                                   ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                   : LLVMGetOrdering(instruction);
    bool releases = flags && order >= LLVMAtomicOrderingRelease;
    return flags | WEFT_ACCESS_ATOMIC | (releases ? WEFT_ACCESS_RELEASES : 0);
}

static LLVMValueRef plain(ir_unit *ir, LLVMValueRef pointer)
{
    return LLVMBuildPointerCast(ir->builder, pointer, ir->pointer, "");
}

static LLVMValueRef stored_bytes(const ir_unit *ir, LLVMTypeRef type)
{
    return ir_integer(ir->i64, (int64_t)LLVMStoreSizeOfType(ir->layout, type));
}

// Loads and stores

enum temporary_use {
    FOR_BITS,
    FOR_VALUE
};

static LLVMValueRef temporary(watcher *pass, enum temporary_use use, LLVMTypeRef type)
{
    if (!map_get(&pass->temporaries[use], type))
        map_put(pass->ir->memory, &pass->temporaries[use], type, ir_variable(pass->ir, type));
    return map_get(&pass->temporaries[use], type);
}

static LLVMValueRef put(watcher *pass, enum temporary_use use, LLVMValueRef value)
{
    ir_unit *ir = pass->ir;
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef place = temporary(pass, use, type);
    if (!ir_is_scalar(ir_element_type(type))) // for the padding
        LLVMBuildMemSet(ir->builder, place, ir_integer(ir->i8, 0), stored_bytes(ir, type), 1);
    ir_write(ir, place, value);
    return place;
}

static shadow watch_read(watcher *pass, LLVMValueRef instruction, LLVMValueRef pointer,
                         LLVMTypeRef type, unsigned flags)
{
    ir_unit *ir = pass->ir;
    LLVMTypeRef bits_type = shadow_type(ir, type);
    LLVMValueRef place = temporary(pass, FOR_BITS, bits_type);
    LLVMValueRef arguments[] = {plain(ir, pointer), stored_bytes(ir, type),
                                build_access(pass, instruction, pointer, flags), place};
    LLVMValueRef origin =
        ir_call_named(ir, "weft_watch_load", ir->i64, arguments, COUNT_OF(arguments));
    if (ir_element_type(type) == ir->i1)
        return shadow_spoiled(ir, type, origin);
    LLVMValueRef bits = LLVMBuildSelect(ir->builder, LLVMBuildIsNull(ir->builder, origin, ""),
                                        LLVMConstNull(bits_type), ir_read(ir, place), "");
    // A struct's padding may be all that is unset.
    return ir_is_scalar(ir_element_type(type)) ? (shadow){bits, origin, false}
                                               : shadow_from_bits(ir, bits, origin);
}

static void note_guess(watcher *pass, LLVMValueRef value)
{
    if (map_get(&pass->guesses, value))
        return;
    map_put(pass->ir->memory, &pass->guesses, value, value);
    if (LLVMIsAPHINode(value) || LLVMIsABitCastInst(value))
        for (unsigned i = 0; i < ir_input_count(value); i++)
            note_guess(pass, LLVMGetOperand(value, i));
}

// OpenCL C 1.x has no atomic load. Programs use a volatile one, and any for an exchange's first
// guess.
static bool counts_as_atomic(const watcher *pass, LLVMValueRef load)
{
    return LLVMIsAtomic(load) || (LLVMGetVolatile(load) && ir_is_scalar(LLVMTypeOf(load))) ||
           map_get(&pass->guesses, load);
}

static shadow watch_load(watcher *pass, LLVMValueRef load)
{
    ir_unit *ir = pass->ir;
    LLVMTypeRef type = LLVMTypeOf(load);
    LLVMValueRef note = ir_metadata(ir, load, COMPONENTS_TAG);
    if (!note)
        return watch_read(pass, load, ir_accessed_address(load), type,
                          counts_as_atomic(pass, load) ? WEFT_ACCESS_ATOMIC : 0);
    shadow whole = shadow_settled(ir, type, (shadow){0});
    for (uint64_t left = LLVMConstIntGetZExtValue(LLVMGetOperand(note, 0)); left;
         left &= left - 1) {
        LLVMValueRef index = ir_integer(ir->i32, __builtin_ctzll(left));
        shadow part = watch_read(pass, load, ir_component_address(ir, load, index),
                                 LLVMGetElementType(type), 0);
        whole.bits = LLVMBuildInsertElement(ir->builder, whole.bits, part.bits, index, "");
        whole.origin = ir_combine(ir, "llvm.umax", whole.origin, part.origin);
    }
    return whole;
}

static void watch_store(watcher *pass, LLVMValueRef instruction, shadow stored)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef pointer = ir_accessed_address(instruction), none = LLVMConstNull(ir->pointer);
    LLVMTypeRef type = ir_accessed_type(instruction);
    bool may_be_unset = stored.bits != NULL;
    stored = shadow_settled(ir, type, stored);
    if (type == ir->i1)
        stored.bits = LLVMBuildSExt(ir->builder, stored.bits, ir->i8, "");
    bool shows_value = LLVMIsAStoreInst(instruction) && space_of(pointer) != IR_PRIVATE;
    LLVMValueRef arguments[] = {
        plain(ir, pointer),
        stored_bytes(ir, type),
        build_access(pass, instruction, pointer, flags_of(instruction)),
        stored.origin,
        may_be_unset ? put(pass, FOR_BITS, stored.bits) : none,
        shows_value ? put(pass, FOR_VALUE, LLVMGetOperand(instruction, 0)) : none,
    };
    ir_call_named(ir, "weft_watch_store", ir->none, arguments, COUNT_OF(arguments));
}

static shadow watch_update(watcher *pass, LLVMValueRef update, const shadow *inputs)
{
    ir_unit *ir = pass->ir;
    shadow found = watch_read(pass, update, ir_accessed_address(update), ir_accessed_type(update),
                              WEFT_ACCESS_ATOMIC | WEFT_ACCESS_UPDATES);
    bool compares = LLVMIsAAtomicCmpXchgInst(update) != NULL;
    shadow all[] = {found, inputs[1], compares ? inputs[2] : (shadow){0}};
    bool replaces = !compares && LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpXchg;
    watch_store(pass, update,
                replaces ? inputs[1] : shadow_mixed(ir, ir_accessed_type(update), all, 3));
    return compares ? shadow_mixed(ir, LLVMTypeOf(update), all, 2) : found;
}

static void watch_fill(watcher *pass, LLVMValueRef instruction, LLVMValueRef pointer,
                       LLVMValueRef bytes, LLVMValueRef origin)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef arguments[] = {plain(ir, pointer),
                                LLVMBuildZExtOrBitCast(ir->builder, bytes, ir->i64, ""),
                                build_access(pass, instruction, pointer, WEFT_ACCESS_WRITES),
                                origin ? origin : ir_integer(ir->i64, 0)};
    ir_call_named(ir, "weft_watch_fill", ir->none, arguments, COUNT_OF(arguments));
}

// The launch's record and the program's constants are always set, and nobody writes to them.
static bool is_fixed(const ir_unit *ir, LLVMValueRef pointer)
{
    LLVMValueRef base = address_of(ir, pointer).base;
    return ir_calls(base, "__weft_launch") ||
           (LLVMIsAGlobalVariable(base) && space_of(base) != IR_LOCAL);
}

static void watch_block(watcher *pass, LLVMValueRef call, const shadow *inputs)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    if (LLVMIsAMemSetInst(call) || is_fixed(ir, from)) {
        watch_fill(pass, call, to, LLVMGetOperand(call, 2), inputs[1].origin);
        return;
    }
    LLVMValueRef arguments[] = {
        plain(ir, to),
        plain(ir, from),
        LLVMBuildZExtOrBitCast(ir->builder, LLVMGetOperand(call, 2), ir->i64, ""),
        build_access(pass, call, to, WEFT_ACCESS_WRITES),
        build_access(pass, call, from, 0),
    };
    ir_call_named(ir, "weft_watch_move", ir->none, arguments, COUNT_OF(arguments));
}

// Images

static bool accesses_image(LLVMValueRef function)
{
    return marks_is_built_in(function, "read_image") ||
           marks_is_built_in(function, "write_image") ||
           (marks_is_built_in(function, "intel_sub_group_block_") &&
            strstr(ir_name(function), "ocl_image"));
}

// Texels are in the same address space as the image's record, which is a parameter.
static void watch_texels(ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function) {
        LLVMValueRef pointer = ir_accessed_address(instruction);
        if (!pointer || space_of(pointer) != IR_GLOBAL || is_fixed(ir, pointer) ||
            LLVMIsAArgument(address_of(ir, pointer).base))
            continue;
        LLVMTypeRef type = ir_accessed_type(instruction);
        LLVMPositionBuilderBefore(ir->builder, instruction);
        LLVMValueRef value = LLVMConstNull(ir->pointer);
        if (LLVMIsAStoreInst(instruction)) {
            value = ir_variable(ir, type);
            ir_write(ir, value, LLVMGetOperand(instruction, 0));
        }
        LLVMValueRef arguments[] = {plain(ir, pointer), stored_bytes(ir, type),
                                    ir_integer(ir->i32, flags_of(instruction)), value};
        ir_call_named(ir, "weft_watch_texel", ir->none, arguments, COUNT_OF(arguments));
    }
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "memory");
    IR_EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            ir_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "memory");
}

// Coordinates and colours have lanes that go unused, so only a wholly unset one is a fault.
static shadow watch_image(watcher *pass, LLVMValueRef call, const shadow *inputs)
{
    ir_unit *ir = pass->ir;
    bool writes = LLVMTypeOf(call) == ir->none;
    unsigned count = ir_input_count(call);
    for (unsigned i = 1; i < count; i++)
        if (inputs[i].bits)
            shadows_require(ir, &pass->model, call,
                            writes && i == count - 1 ? WEFT_SINK_STORE : WEFT_SINK_ADDRESS,
                            shadow_origin_if_all(ir, inputs[i]));
    weft_access access =
        describe(pass, call, LLVMGetOperand(call, 0), writes ? WEFT_ACCESS_WRITES : 0);
    ir_call_named(ir, "weft_watch_image", ir->none,
                  &(LLVMValueRef){in_space(ir, access, WEFT_SPACE_IMAGE)}, 1);
    if (writes)
        return (shadow){0};
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(call));
    return shadow_spoiled(ir, LLVMTypeOf(call),
                          ir_call_named(ir, "weft_watch_image_end", ir->i64, NULL, 0));
}

// The model

// Such as weft_enqueue, which fills in an event.
static bool may_set_variables(LLVMValueRef call)
{
    return ir_calls(call, "weft_") && !ir_calls(call, "weft_watch_");
}

static void assume_variables_set(watcher *pass, LLVMValueRef call)
{
    ir_unit *ir = pass->ir;
    for (unsigned i = 0; i < ir_input_count(call); i++) {
        LLVMValueRef variable = LLVMIsAAllocaInst(address_of(ir, LLVMGetOperand(call, i)).base);
        if (variable)
            watch_fill(pass, call, variable, stored_bytes(ir, LLVMGetAllocatedType(variable)),
                       NULL);
    }
}

static bool follows(shadow_model *model, LLVMValueRef instruction)
{
    const ir_unit *ir = ((watcher *)model)->ir;
    LLVMValueRef pointer = ir_accessed_address(instruction);
    if (pointer)
        return !is_fixed(ir, pointer) && !ir_metadata(ir, instruction, "invariant.load");
    return LLVMIsAMemIntrinsic(instruction) || accesses_image(ir_callee(instruction)) ||
           may_set_variables(instruction);
}

static shadow watch(shadow_model *model, LLVMValueRef instruction, const shadow *inputs)
{
    watcher *pass = (watcher *)model;
    if (LLVMIsALoadInst(instruction))
        return watch_load(pass, instruction);
    if (LLVMIsAStoreInst(instruction))
        watch_store(pass, instruction, inputs[0]);
    else if (ir_accessed_address(instruction))
        return watch_update(pass, instruction, inputs);
    else if (LLVMIsAMemIntrinsic(instruction))
        watch_block(pass, instruction, inputs);
    else if (may_set_variables(instruction))
        assume_variables_set(pass, instruction);
    else
        return watch_image(pass, instruction, inputs);
    return (shadow){0};
}

static void unset(shadow_model *model, LLVMValueRef variable, LLVMValueRef bytes,
                  LLVMValueRef origin)
{
    watcher *pass = (watcher *)model;
    watch_fill(pass, NULL, variable, bytes, origin);
    LLVMBuildMemSet(pass->ir->builder, variable, ir_integer(pass->ir->i8, 0), bytes, 1);
}

static void report(shadow_model *model, LLVMValueRef user, enum weft_sink sink, LLVMValueRef origin)
{
    watcher *pass = (watcher *)model;
    ir_unit *ir = pass->ir;
    LLVMValueRef arguments[] = {origin, ir_integer(ir->i32, sink), tables_site(pass->sites, user)};
    ir_call_named(ir, "weft_watch_use", ir->none, arguments, COUNT_OF(arguments));
}

static void watch_ordering(watcher *pass, LLVMValueRef instruction)
{
    ir_unit *ir = pass->ir;
    LLVMPositionBuilderBefore(ir->builder, instruction);
    if (ir_opcode(instruction) == LLVMFence)
        ir_call_named(ir, "weft_watch_fence", ir->none, NULL, 0);
    else if (ir_calls(instruction, ITEM_BARRIER))
        ir_call_named(ir, "weft_watch_barrier", ir->none,
                      &(LLVMValueRef){tables_site(pass->sites, instruction)}, 1);
}

// Each item's copy of a struct takes the place of the last item's.
static void set_parameters(watcher *pass)
{
    ir_unit *ir = pass->ir;
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    ir_position_at_entry(ir, pass->kernel);
    for (unsigned i = 0; i < LLVMCountParams(pass->kernel); i++) {
        LLVMAttributeRef copied = LLVMGetEnumAttributeAtIndex(pass->kernel, i + 1, byval);
        if (copied)
            watch_fill(pass, NULL, LLVMGetParam(pass->kernel, i),
                       stored_bytes(ir, LLVMGetTypeAttributeValue(copied)), NULL);
    }
}

void accesses_watch(site_table *sites, LLVMValueRef kernel)
{
    ir_unit *ir = sites->ir;
    watcher pass = {{follows, watch, unset, .report = report}, ir, sites, .kernel = kernel};
    IR_EACH_IN_FUNCTION (exchange, kernel)
        if (LLVMIsAAtomicCmpXchgInst(exchange))
            note_guess(&pass, LLVMGetOperand(exchange, 1));
    shadows_compute(ir, kernel, &pass.model);
    set_parameters(&pass);
    IR_EACH_FUNCTION (function, ir->module) {
        if (accesses_image(function))
            watch_texels(ir, function);
        IR_EACH_IN_FUNCTION (instruction, function)
            watch_ordering(&pass, instruction);
    }
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    LLVMSetInitializer(LLVMAddGlobal(ir->module, ir->i64, WEFT_WRITTEN_ARGUMENTS_SYMBOL),
                       ir_integer(ir->i64, (int64_t)pass.written_arguments));
}
