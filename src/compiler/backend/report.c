#include "compiler/backend/report.h"

#include "base/text.h"
#include "compiler/backend/info.h"
#include "compiler/group/cost.h"
#include "compiler/lower/privatisation.h"
#include "compiler/lower/sites.h"
#include "compiler/shape/causes.h"
#include "compiler/simd/access.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct remark {
    unsigned line, order;
    const char *site, *text;
} remark;

typedef struct reporter {
    const ir_unit *ir;
    const program_binary *binary;
    const group_plan *plan;
    const region_plan *part;
    const shapes *known;
    VECTOR(remark) remarks;
} reporter;

#define FORMAT(out, ...) arena_printf((out)->ir->memory, __VA_ARGS__)

static unsigned line_of(LLVMValueRef value)
{
    return value && LLVMIsAInstruction(value) ? LLVMGetDebugLocLine(value) : 0;
}

// LLVM takes the line from what it moves out of a loop, or merges. A user's is the next best.
static LLVMValueRef nearest_with_line(LLVMValueRef instruction)
{
    LLVMValueRef nearest = instruction;
    if (!line_of(instruction))
        IR_EACH_USE (use, instruction) {
            unsigned line = line_of(LLVMGetUser(use));
            if (line && (!line_of(nearest) || line < line_of(nearest)))
                nearest = LLVMGetUser(use);
        }
    return nearest;
}

static void add(reporter *out, LLVMValueRef instruction, const char *text)
{
    instruction = nearest_with_line(instruction);
    unsigned line = line_of(instruction);
    const char *site = line ? site_describe(out->ir, out->binary, instruction) : NULL;
    VECTOR_PUSH(out->ir->memory, &out->remarks,
                {line, out->remarks.count, site ? site : "no single line", text});
}

static const char *why(const reporter *out, LLVMValueRef value, LLVMValueRef user)
{
    cause found = cause_of(out->known, value);
    unsigned line = line_of(found.origin);
    return line && line != line_of(user) ? FORMAT(out, "%s (line %u)", found.text, line)
                                         : found.text;
}

// NULL for the compiler's own accesses, such as those to arguments.
static const char *object_name(const reporter *out, LLVMValueRef access)
{
    item part = *out->plan->split->work;
    part.function = out->known->graph->function;
    address place = address_of(out->ir, ir_accessed_address(access));
    LLVMValueRef base = place.base;
    if (privatisation_applies(out->ir, access))
        return "the thread's own copy of a reduction";
    int argument = LLVMIsALoadInst(base) ? item_argument_at(&part, LLVMGetOperand(base, 0)) : -1;
    if (argument >= 0) {
        const char *name = part.kernel->arguments[argument].name; // SPIR-V need not give one
        return *name ? FORMAT(out, "'%s'", name) : FORMAT(out, "argument %d", argument);
    }
    LLVMValueRef scope = ir_metadata(out->ir, access, "alias.scope");
    if (scope == part.scopes.inside[ALIAS_SAVED_VALUES])
        return NULL;
    if (base == LLVMGetParam(part.function, ITEM_SCRATCH))
        return "private memory";
    for (unsigned p = 0; p <= ITEM_STATE; p++)
        if (p != ITEM_LOCAL && base == LLVMGetParam(part.function, p))
            return NULL;
    static const char *const spaces[] = {"private memory", "global memory", "constant memory",
                                         "local memory", "memory"};
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(base));
    return spaces[space < IR_GENERIC ? space : IR_GENERIC];
}

static const char *describe_access(const reporter *out, const access_plan *plan)
{
    const field_group *group = &plan->group;
    LLVMValueRef access = group->leader, pointer = ir_accessed_address(access);
    const char *sparse = LLVMIsALoadInst(access) ? "gathered" : "scattered";
    shape lanes = plan->form.lanes;
    int64_t size = (int64_t)ir_size(out->ir, ir_accessed_type(access));
    if (plan->is_transposed && out->part->layout.rows > 1)
        return "contiguous across the rows of a block, and transposed";
    if (plan->strategy == ACCESS_RAMP)
        return FORMAT(out, "contiguous if its run-time stride allows, else %s", sparse);
    if (plan->strategy == ACCESS_SPARSE && group->span > 1)
        return FORMAT(out, "a run of %u elements for each lane, transposed", group->span);
    if (plan->strategy == ACCESS_SPARSE && shape_is_strided(lanes))
        return FORMAT(out, "%s: items are %" PRId64 " bytes apart", sparse, lanes.stride);
    if (plan->strategy == ACCESS_SPARSE)
        return FORMAT(out, "%s: the address %s", sparse, why(out, pointer, access));

    const char *form = lanes.stride == 0 ? "one address for all lanes" : "contiguous";
    if (lanes.stride == -size)
        form = "contiguous, backwards";
    else if (lanes.stride && lanes.stride != size * group->count)
        form = FORMAT(out, "strided by %" PRId64 " bytes", lanes.stride);
    else if (lanes.stride && group->count > 1)
        form = FORMAT(out, "contiguous, in records of %u that are shuffled", group->count);
    if (!plan->is_tested)
        return form;
    return FORMAT(out, "%s where a test allows, else %s: the address %s", form, sparse,
                  why(out, pointer, access));
}

static void report_access(reporter *out, LLVMValueRef access)
{
    const access_plan *plan = access_plan_of(out->known, access);
    const char *object = object_name(out, access), *form = "scalar: lanes take turns";
    if (!object || (plan && plan->group.leader != access))
        return;
    if (shape_is_strided(shape_of(out->known, access)))
        form = "scalar, once for all lanes";
    else if (plan)
        form = describe_access(out, plan);
    else if (simd_atomic_is_shared(out->known, access))
        form = "scalar, combined for all lanes";
    const char *verb = LLVMIsAtomic(access)      ? "atomic on"
                       : LLVMIsALoadInst(access) ? "load from"
                                                 : "store to";
    add(out, access,
        FORMAT(out, "%s %s %s %s", verb, object, out->part->scalar_reason ? "would be" : "is",
               form));
}

static void report_turns(reporter *out, LLVMValueRef instruction)
{
    const char *what = "64-bit division";
    if (LLVMIsAMemIntrinsic(instruction))
        what = "copy of a large struct or array";
    else if (ir_callee(instruction))
        what = FORMAT(out, "call of %s", ir_name(ir_callee(instruction)));
    add(out, instruction, FORMAT(out, "%s is scalar: lanes take turns", what));
}

static void report_branch(reporter *out, const cfg_block *block)
{
    if (!out->known->flow[block->index].branch_diverges ||
        cfg_is_rare(out->ir, block->successors.items[0]) ||
        cfg_is_rare(out->ir, block->successors.items[1]))
        return;
    LLVMValueRef condition = ir_condition(block->llvm),
                 branch = LLVMGetBasicBlockTerminator(block->llvm);
    LLVMValueRef place = line_of(branch) ? branch : condition;
    bool leaves = !cfg_contains(block->loop, block->successors.items[0]) ||
                  !cfg_contains(block->loop, block->successors.items[1]);
    add(out, place,
        FORMAT(out, "%s: the condition %s",
               leaves ? "loop diverges, so lanes wait for the slowest"
                      : "branch diverges, so lanes may run both sides",
               why(out, condition, place)));
}

static void report_block(reporter *out, const cfg_block *block)
{
    IR_EACH_INSTRUCTION (instruction, block->llvm) {
        if (ir_accessed_address(instruction))
            report_access(out, instruction);
        else if (shapes_assume(out->known, instruction))
            add(out, instruction,
                "division is made once for each block that lies within one quotient");
        else if (!shape_is_strided(shape_of(out->known, instruction)) &&
                 !ir_calls(instruction, "__weft_") && cost_takes_turns(out->known, instruction))
            report_turns(out, instruction);
    }
    if (block->successors.count == 2)
        report_branch(out, block);
}

static void report_region(reporter *out, const region_plan *part)
{
    out->part = part;
    out->known = part->scalar_reason ? part->rejected
                 : part->interior    ? part->interior
                                     : part->edge;
    if (!out->known)
        return;
    VECTOR_EACH (rule, &part->guards)
        if (line_of(rule->test) && !rule->is_fixed)
            add(out, rule->test, "test of an id becomes a bound of the loop over items");
    if (part->periodic.test)
        add(out, part->periodic.test,
            "test of a remainder becomes the step of the loop over items");
    unsigned first = out->remarks.count;
    // Rare blocks are those of built-in functions, for arguments such as infinity.
    for (unsigned i = 0; i < out->known->graph->count; i++)
        if (!cfg_is_rare(out->ir, &out->known->graph->blocks[i]))
            report_block(out, &out->known->graph->blocks[i]);
    if (part->scalar_reason && out->plan->split->regions.count > 1 && first < out->remarks.count) {
        remark note = out->remarks.items[first];
        note.order = 0;
        note.text =
            FORMAT(out, "the code up to the next barrier stays scalar: %s", part->scalar_reason);
        VECTOR_PUSH(out->ir->memory, &out->remarks, note);
    }
}

static int compare_remarks(const void *left, const void *right)
{
    const remark *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    int by_file = strcmp(a->site, b->site);
    return by_file ? by_file : (a->order > b->order) - (a->order < b->order);
}

// Unrolling and inlining repeat a line's remarks.
static void print_remarks(const reporter *out, byte_buffer *output)
{
    const remark *line_start = NULL;
    VECTOR_EACH (each, &out->remarks) {
        if (!line_start || strcmp(line_start->site, each->site) != 0) {
            line_start = each;
            bytes_printf(output, "  %s\n", each->site);
        }
        const remark *same = line_start;
        while (strcmp(same->text, each->text) != 0)
            same++;
        if (same != each)
            continue;
        bytes_printf(output, "    - ");
        text_append_name(output, each->text);
        bytes_printf(output, "\n");
    }
}

static void print_launch_notes(const group_plan *plan, byte_buffer *output)
{
    static const char *const departures[] = {
        [DEPARTURE_NONE] = "the cost model's favourite",
        [DEPARTURE_OTHER_WIDTH] = "the other choice between lanes and scalar code",
        [DEPARTURE_LARGER_BLOCK] = "blocks twice as large",
        [DEPARTURE_SMALLER_BLOCK] = "blocks half as large",
    };
    uint32_t row_length = plan->split->work->row_length;
    if (row_length)
        bytes_printf(output, "  the items run as rows of %u, which dimension 1 counts\n",
                     row_length);
    if (plan->split->work->groups_may_communicate)
        bytes_printf(output, "  groups may use the same memory, so group 0 gets a head start\n");
    bool is_batched = false, blocks_overlap = false;
    for (unsigned i = 0; i < plan->split->regions.count; i++) {
        is_batched |= plan->regions[i].is_batched;
        blocks_overlap |= plan->regions[i].blocks_overlap;
    }
    if (is_batched)
        bytes_printf(output, "  results are made a few at a time, to stay in registers\n");
    for (unsigned i = 0; i < plan->schedule_count; i++)
        if (plan->departures[i] != plan->departs)
            bytes_printf(output, "  long runs also measure --schedule %u: %s\n", i,
                         departures[plan->departures[i]]);
    if (blocks_overlap)
        bytes_printf(output,
                     "  a row's last block reaches back over finished items, and needs no mask\n");
}

void report_plan(const group_plan *plan, const program_binary *binary, byte_buffer *output)
{
    const item *work = plan->split->work;
    weft_info info;
    info_summarise(plan, &info);
    bytes_printf(output, "%skernel ", output->size ? "\n" : "");
    text_append_name(output, work->kernel->name);
    bytes_printf(output, ": %s\n", info.summary);
    print_launch_notes(plan, output);

    reporter out = {work->ir, binary, .plan = plan};
    for (unsigned i = 0; i < plan->split->regions.count; i++)
        report_region(&out, &plan->regions[i]);
    if (out.remarks.count)
        qsort(out.remarks.items, out.remarks.count, sizeof(remark), compare_remarks);
    print_remarks(&out, output);
}
