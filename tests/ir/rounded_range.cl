// The loop that SYCL wraps round a kernel goes if the launch covers the true range.
// RUN(COVERED) --report --flags small-ids,small-buffers,disjoint,no-offset,rounded-2d
// COVERED: width 8 along dimension 0
// COVERED-NOT: loop diverges
// RUN(OPEN) --report
// OPEN: loop diverges
typedef struct {
    ulong rows, columns;
} range;

kernel void k(range size, global float *out)
{
    ulong y = get_global_id(1), x = get_global_id(0);
    bool has_more = y < size.rows && x < size.columns;
    if (!has_more)
        return;
    do {
        out[y * size.columns + x] += 1;
        ulong next_y = y + get_global_size(1), next_x = x + get_global_size(0);
        bool stays_in_column = next_y < size.rows;
        has_more = stays_in_column | (next_x < size.columns);
        y = stays_in_column ? next_y : get_global_id(1);
        x = stays_in_column ? x : next_x;
    } while (has_more);
}
