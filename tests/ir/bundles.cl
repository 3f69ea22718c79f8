// Each group sums a column, so the lanes lie across groups. Not if a barrier depends on the group.
// RUN(CHECK) --report --local-size 64 --width 8
// CHECK: width 8 across groups
// CHECK: load from 'in' is contiguous
// RUN(APART) --report --local-size 64 --width 8 -D ONLY_SOME
// APART: width 8 along dimension 0
kernel void k(global float *sums, global const float *in, int rows, int columns)
{
    local float partial[64];
    int column = get_group_id(0), lid = get_local_id(0);
    float sum = 0;
    for (int row = lid; row < rows; row += 64)
        sum += in[row * columns + column];
    partial[lid] = sum;
#ifdef ONLY_SOME
    if (column % 3)
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    if (lid == 0)
        sums[column] = partial[0] + partial[63];
}
