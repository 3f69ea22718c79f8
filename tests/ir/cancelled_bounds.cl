// Both ends of the loop move with the item, and are clamped. The interior is five plain loads.
// RUN(CHECK) --local-size 64
// CHECK-COUNT-5: load <8 x float>
kernel void k(global float *out, global const float *in, int n)
{
    int x = get_global_id(0);
    float sum = 0.0f;
    for (int i = max(x - 2, 0); i <= min(x + 2, n - 1); i++)
        sum += in[i];
    out[x] = sum;
}
