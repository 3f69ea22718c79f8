// The loops over a group's items, for one region.
//
// Items that a guard excludes are not visited. Of the rest, whole blocks in the interior run the
// region's fast form, and what is left over runs one masked vector at a time. Where it does no
// harm, the last block instead reaches back over items that have run already.
#include "compiler/group/group.h"

#include <assert.h>
#include <string.h>

typedef struct looper {
    group_plan *plan;
    const region_plan *part;
    ir_unit *ir;
    const LLVMValueRef *first_item;
    LLVMValueRef extent[3];
    LLVMValueRef items; // of the group, if it has sub-groups
    id_range interior[3], active[3];
} looper;

static LLVMValueRef plus(ir_unit *ir, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef sum = LLVMBuildNUWAdd(
        ir->builder, a, LLVMBuildZExtOrBitCast(ir->builder, b, LLVMTypeOf(a), ""), "");
    if (LLVMIsAInstruction(sum) && LLVMTypeOf(a) == ir->i32)
        LLVMSetNSW(sum, true);
    return sum;
}

static LLVMValueRef plus_constant(ir_unit *ir, LLVMValueRef a, unsigned b)
{
    return b ? plus(ir, a, ir_integer(ir->i32, b)) : a;
}

static ir_counter count_through(ir_unit *ir, id_range range)
{
    return ir_count(ir, range.first, range.end);
}

static void advance(ir_unit *ir, const ir_counter *counter, unsigned step)
{
    ir_write(ir, counter->variable, plus_constant(ir, ir_read(ir, counter->variable), step));
}

static void end_count(ir_unit *ir, const ir_counter *counter, id_range range, LLVMValueRef step)
{
    ir_end_count(ir, counter, range.step ? range.step : step);
}

// `place` holds the local ids of the lane, row and third dimension, in that order.
static LLVMValueRef *arguments_at(const looper *loops, LLVMValueRef place[3], unsigned lane_slot)
{
    ir_unit *ir = loops->ir;
    unsigned count = LLVMCountParams(loops->part->part->function);
    LLVMValueRef *arguments = memcpy(ARENA_NEW(ir->memory, LLVMValueRef, count), loops->first_item,
                                     count * sizeof(LLVMValueRef));
    unsigned dimensions[] = {loops->plan->lane_dimension, loops->plan->row_dimension,
                             loops->plan->outer_dimension};
    LLVMValueRef item_slot = ir_integer(ir->i32, 0);
    for (unsigned i = 3; i-- > 0;) {
        unsigned d = dimensions[i];
        arguments[ITEM_LOCAL_ID + d] = place[i];
        arguments[ITEM_GLOBAL_ID + d] = plus(ir, arguments[ITEM_GLOBAL_ID + d], place[i]);
        item_slot =
            plus(ir, LLVMBuildNUWMul(ir->builder, item_slot, loops->extent[d], ""), place[i]);
    }
    arguments[ITEM_SLOT] =
        loops->plan->split->work->has_barriers ? item_slot : ir_integer(ir->i32, lane_slot);
    return arguments;
}

// Half a row at a time, so as not to double the time that compiling takes.
static void run_without_assuming(const looper *loops, LLVMValueRef x, LLVMValueRef y,
                                 LLVMValueRef z)
{
    ir_unit *ir = loops->ir;
    simd_layout whole = loops->part->layout, half = {whole.width, (whole.columns + 1) / 2, 1};
    assert(whole.columns % half.columns == 0);
    ir_counter row = ir_count(ir, y, plus_constant(ir, y, whole.rows));
    ir_counter first = ir_count(ir, x, plus_constant(ir, x, whole.width * whole.columns));
    LLVMValueRef *arguments = arguments_at(loops, (LLVMValueRef[]){first.value, row.value, z}, 0);
    simd_emit(&loops->plan->simd, loops->part->fallback, half, &arguments, NULL);
    ir_end_count(ir, &first, ir_integer(ir->i32, half.width * half.columns));
    ir_end_count(ir, &row, ir_integer(ir->i32, 1));
}

static void run_block(const looper *loops, LLVMValueRef x, LLVMValueRef y, LLVMValueRef z)
{
    ir_unit *ir = loops->ir;
    simd_layout layout = loops->part->layout;
    LLVMValueRef *rows[SIMD_MAX_PARTS];
    for (unsigned r = 0; r < layout.rows; r++)
        rows[r] = arguments_at(loops, (LLVMValueRef[]){x, plus_constant(ir, y, r), z},
                               r * layout.columns * layout.width);
    LLVMBasicBlockRef given_up =
        simd_emit(&loops->plan->simd, loops->part->interior, layout, rows, NULL);
    if (!given_up)
        return;
    LLVMBasicBlockRef done = ir_add_block(ir, "block.done");
    LLVMBuildBr(ir->builder, done);
    LLVMPositionBuilderAtEnd(ir->builder, given_up);
    run_without_assuming(loops, x, y, z);
    LLVMBuildBr(ir->builder, done);
    LLVMPositionBuilderAtEnd(ir->builder, done);
}

static void run_vector(const looper *loops, LLVMValueRef x, LLVMValueRef y, LLVMValueRef z)
{
    const region_plan *part = loops->part;
    LLVMValueRef first = loops->active[loops->plan->lane_dimension].first;
    // In a row of one vector, the lanes' ids are constants.
    if (loops->plan->extent[loops->plan->lane_dimension] == part->layout.width && LLVMIsNull(first))
        x = first;
    LLVMValueRef *arguments = arguments_at(loops, (LLVMValueRef[]){x, y, z}, 0);
    if (!part->edge) {
        ir_demand_inlining(loops->ir, part->function);
        ir_call(loops->ir, part->function, arguments);
        return;
    }
    LLVMBuilderRef builder = loops->ir->builder;
    LLVMValueRef end = loops->active[loops->plan->lane_dimension].end;
    if (loops->items)
        end = LLVMBuildSub(builder, loops->items, LLVMBuildMul(builder, y, end, ""), "");
    simd_emit(&loops->plan->simd, part->edge, (simd_layout){part->layout.width, 1, 1}, &arguments,
              part->edge_is_masked ? LLVMBuildSub(builder, end, x, "") : NULL);
}

// Whether [first, first + count) lies within the interior of a dimension.
static LLVMValueRef is_interior(const looper *loops, unsigned dimension, LLVMValueRef first,
                                unsigned count)
{
    ir_unit *ir = loops->ir;
    id_range range = loops->interior[dimension];
    return LLVMBuildAnd(
        ir->builder, LLVMBuildICmp(ir->builder, LLVMIntUGE, first, range.first, ""),
        LLVMBuildICmp(ir->builder, LLVMIntULE, plus_constant(ir, first, count), range.end, ""), "");
}

static void run_blocks_while_they_fit(const looper *loops, const ir_counter *x, LLVMValueRef y,
                                      LLVMValueRef z)
{
    ir_unit *ir = loops->ir;
    unsigned length = loops->part->layout.width * loops->part->layout.columns;
    if (loops->plan->extent[loops->plan->lane_dimension] == length) {
        run_block(loops, ir_integer(ir->i32, 0), y, z);
        ir_write(ir, x->variable, ir_integer(ir->i32, length));
        return;
    }
    ir_loop blocks = ir_repeat(ir);
    run_block(loops, ir_read(ir, x->variable), y, z);
    advance(ir, x, length);
    LLVMValueRef next_end = plus_constant(ir, ir_read(ir, x->variable), length);
    ir_leave_unless(ir, blocks,
                    LLVMBuildICmp(ir->builder, LLVMIntULE, next_end,
                                  loops->interior[loops->plan->lane_dimension].end, ""));
    ir_forbid_unrolling(ir, ir_end_repeat(ir, blocks));
}

// Where to start a block of that length: at `first`, or earlier if it then ends with the active
// items, and at least `least` of it is new.
static LLVMValueRef reach_back(const looper *loops, unsigned dimension, LLVMValueRef first,
                               unsigned length, unsigned least)
{
    ir_unit *ir = loops->ir;
    LLVMBuilderRef builder = ir->builder;
    id_range active = loops->active[dimension];
    if (!loops->part->blocks_overlap || length == 1 || active.step)
        return first;
    LLVMValueRef size = ir_integer(ir->i32, length);
    LLVMValueRef start = LLVMBuildSub(builder, active.end, size, "");
    LLVMValueRef repeated = LLVMBuildSub(builder, first, start, "");
    LLVMValueRef gains =
        LLVMBuildICmp(builder, LLVMIntULE, repeated, ir_integer(ir->i32, length - least), "");
    LLVMValueRef fits = LLVMBuildAnd(
        builder, LLVMBuildICmp(builder, LLVMIntSGE, start, loops->interior[dimension].first, ""),
        LLVMBuildICmp(builder, LLVMIntULE, active.end, loops->interior[dimension].end, ""), "");
    return LLVMBuildSelect(builder, LLVMBuildAnd(builder, gains, fits, ""), start, first, "");
}

// Runs one row, or a block's worth of rows if they are interior. Returns how many it ran.
static LLVMValueRef run_mixed_rows(const looper *loops, LLVMValueRef next_y, LLVMValueRef z)
{
    ir_unit *ir = loops->ir;
    simd_layout layout = loops->part->layout;
    // A vector at the edge takes about twice as long as one in a block.
    LLVMValueRef y =
        reach_back(loops, loops->plan->row_dimension, next_y, layout.rows, layout.rows / 2);
    LLVMValueRef plane_fits = is_interior(loops, loops->plan->outer_dimension, z, 1);
    if (y != next_y)
        y = LLVMBuildSelect(ir->builder, plane_fits, y, next_y, "");
    LLVMValueRef one = ir_integer(ir->i32, 1);
    LLVMValueRef rows_fit =
        LLVMBuildAnd(ir->builder, is_interior(loops, loops->plan->row_dimension, y, layout.rows),
                     plane_fits, "");
    LLVMValueRef rows =
        layout.rows == 1
            ? one
            : LLVMBuildSelect(ir->builder, rows_fit, ir_integer(ir->i32, layout.rows), one, "");

    ir_counter x = count_through(ir, loops->active[loops->plan->lane_dimension]);
    unsigned length = layout.width * layout.columns;
    LLVMValueRef start = reach_back(loops, loops->plan->lane_dimension, x.value, length,
                                    (layout.columns - 1) / 2 * layout.width + 1);
    LLVMValueRef block_fits = is_interior(loops, loops->plan->lane_dimension, start, length);
    ir_choice choice = ir_if(ir, LLVMBuildAnd(ir->builder, rows_fit, block_fits, ""));
    ir_write(ir, x.variable, start);
    run_blocks_while_they_fit(loops, &x, y, z);
    ir_else(ir, &choice);
    if (layout.rows == 1) {
        run_vector(loops, x.value, y, z);
    } else {
        ir_counter row = count_through(ir, (id_range){y, .end = plus(ir, y, rows)});
        run_vector(loops, x.value, row.value, z);
        ir_end_count(ir, &row, one);
    }
    advance(ir, &x, layout.width);
    ir_end_if(ir, choice);
    ir_end_count(ir, &x, NULL);
    return y == next_y ? rows : LLVMBuildSub(ir->builder, plus(ir, y, rows), next_y, "");
}

static LLVMValueRef run_rows(const looper *loops, LLVMValueRef y, LLVMValueRef z)
{
    const region_plan *part = loops->part;
    ir_unit *ir = loops->ir;
    if (part->interior && part->has_edge)
        return run_mixed_rows(loops, y, z);
    if (part->interior && loops->plan->extent[loops->plan->lane_dimension] ==
                              part->layout.width * part->layout.columns) {
        run_block(loops, ir_integer(ir->i32, 0), y, z);
        return ir_integer(ir->i32, part->layout.rows);
    }
    ir_counter x = count_through(ir, loops->active[loops->plan->lane_dimension]);
    if (part->interior)
        run_block(loops, x.value, y, z);
    else
        run_vector(loops, x.value, y, z);
    end_count(ir, &x, loops->active[loops->plan->lane_dimension],
              ir_integer(ir->i32, part->layout.width * part->layout.columns));
    return ir_integer(ir->i32, part->layout.rows);
}

// A row for each sub-group, of which the last may be short.
static void lay_out_sub_groups(looper *loops, unsigned size)
{
    ir_unit *ir = loops->ir;
    LLVMValueRef *extent = loops->extent, width = ir_integer(ir->i32, size);
    loops->items = LLVMBuildMul(ir->builder, LLVMBuildMul(ir->builder, extent[0], extent[1], ""),
                                extent[2], "");
    extent[0] = width;
    extent[1] = LLVMBuildUDiv(ir->builder, plus_constant(ir, loops->items, size - 1), width, "");
    extent[2] = ir_integer(ir->i32, 1);
}

void group_build_item_loops(group_plan *plan, const region_plan *part,
                            const LLVMValueRef *arguments)
{
    ir_unit *ir = plan->split->work->ir;
    looper loops = {plan, part, ir, .first_item = arguments};
    memcpy(loops.extent, &arguments[ITEM_LOCAL_SIZE], sizeof loops.extent);
    if (plan->split->work->kernel->sub_group_size)
        lay_out_sub_groups(&loops, plan->split->work->kernel->sub_group_size);
    for (unsigned d = 0; d < 3; d++)
        loops.interior[d] = loops.active[d] =
            (id_range){ir_integer(ir->i32, 0), .end = loops.extent[d]};
    if (loops.items)
        loops.interior[1].end = LLVMBuildUDiv(ir->builder, loops.items, loops.extent[0], "");
    guards_narrow(ir, &part->guards, arguments, loops.extent, loops.interior, loops.active);
    if (part->periodic.test)
        guards_step_through(ir, &part->periodic, arguments,
                            &loops.active[part->periodic.dimension]);

    id_range planes = loops.active[plan->outer_dimension], rows = loops.active[plan->row_dimension];
    ir_counter z = count_through(ir, planes);
    ir_counter y = count_through(ir, rows);
    end_count(ir, &y, rows, run_rows(&loops, y.value, z.value));
    end_count(ir, &z, planes, ir_integer(ir->i32, 1));
}
