// Sixteen accumulators for each item would spill, unless a few at a time are worked on.
// RUN(CHECK) --report --local-size 16,4
// CHECK: results are made a few at a time, to stay in registers
kernel void k(global float *c, global const float *a, global const float *b, int n)
{
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1), row = get_group_id(0) * 64 + y * 16 + x;
    float sums[16] = {0};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 16; i += 4)
            tile[x][y + i] = b[(get_group_id(1) * 16 + y + i) * n + start + x];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int i = 0; i < 16; i++) {
            float factor = a[(start + i) * n + row];
#pragma unroll
            for (int j = 0; j < 16; j++)
                sums[j] += factor * tile[i][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int j = 0; j < 16; j++)
        c[(get_group_id(1) * 16 + j) * n + row] = sums[j];
}
