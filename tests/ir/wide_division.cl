// The id fits 31 bits, so its division by a wider number is done in lanes.
// RUN(CHECK) --local-size 64
// CHECK: fmul <{{[0-9]+}} x double>
// CHECK-NOT: {{udiv|urem}} <
kernel void k(global uint *out, long n)
{
    out[get_global_id(0)] = get_global_id(0) / n;
}
