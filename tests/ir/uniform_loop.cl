// The loop stays a scalar loop around vectors. Rows share the loads of b, and each loads one a.
// RUN(CHECK) --local-size 16,16
// CHECK: in blocks of 2 x 4 vectors
// CHECK-COUNT-8: phi <8 x float>
// CHECK-COUNT-4: load float
// CHECK-COUNT-2: load <8 x float>
// CHECK-NOT: load
// CHECK-COUNT-8: @llvm.fma.v8f32
// CHECK: br i1
kernel void k(global float *c, global const float *a, global const float *b, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
    for (int i = 0; i < n; i++)
        sum += a[y * n + i] * b[i * n + x];
    c[y * n + x] = sum;
}
