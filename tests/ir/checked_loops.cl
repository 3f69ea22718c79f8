// The checker's tests leave the loop and become guards, so that the interior is tiled as ever.
// RUN(FULL) --local-size 16,16 --flags small-ids,small-buffers,disjoint,no-offset,checked
// FULL: in blocks of 2 x 4 vectors
// FULL: call <8 x float> @llvm.fma.v8f32
// FULL-NOT: {{@weft.report|masked}}
// FULL: call <8 x float> @llvm.fma.v8f32
// FULL: @weft.report
kernel void k(global float *c, global const float *a, global const float *b, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[y * n + j] * b[j * n + x];
    c[y * n + x] = sum;
}
