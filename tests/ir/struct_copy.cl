// LLVM copies the last two fields as one integer. All three are still moved as whole vectors.
// RUN(CHECK) --local-size 64
// CHECK: load <{{[0-9]+}} x
// CHECK-NOT: {{gather|scatter|store i64|store i32|store float}}
// CHECK: store <{{[0-9]+}} x
typedef struct {
    float x, y, z;
} point;

kernel void k(global point *out, global const point *in)
{
    point p = in[get_global_id(0)];
    p.x += 1.0f;
    out[get_global_id(0)] = p;
}
