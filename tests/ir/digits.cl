// A quotient that is data, and no position in rows, is not assumed to be the same in all lanes.
// RUN(CHECK) --report
// CHECK: width 8 along dimension 0
// CHECK-NOT: once for each block
kernel void k(global uint *out, uint base)
{
    uint number = get_global_id(0) * base;
    out[get_global_id(0)] = number / base % base + number % base;
}
