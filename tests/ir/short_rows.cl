// Lanes do not lie along a dimension in which the launch has only a few items.
// RUN(LONG) --report
// LONG: width 8 along dimension 0
// RUN(SHORT) --report --flags small-ids,small-buffers,disjoint,short-0
// SHORT: width 8 along dimension 1
kernel void k(global float *out, global const float *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i * n + x] * in[i * n + y];
    out[y * n + x] = sum;
}
