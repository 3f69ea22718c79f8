// The loop carries a mask, as wide as the data, and repeats while any lane is in it.
// RUN(CHECK)
// CHECK: width 8 along dimension 0
// CHECK: phi <8 x float>
// CHECK: phi <8 x i32>
// CHECK: @llvm.fma.v8f32
// CHECK: fcmp {{.*}} <8 x float>
// CHECK: bitcast <8 x i1> {{.*}} to i8
// CHECK: br i1
// RUN(NARROW)
// NARROW-NOT: phi <8 x i1>
kernel void k(global int *out, global const float *in)
{
    int i = get_global_id(0), steps = 0;
    for (float x = in[i]; x < 4.0f; x = x * x + 0.26f)
        steps++;
    out[i] = steps;
}
