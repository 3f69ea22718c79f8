// Each lane adds to the counter that it has looked up, with no gather or scatter, and no lock.
// RUN(CHECK) --width 8 --local-size 64
// CHECK-COUNT-8: add i8 %{{.*}}, 1
// CHECK-NOT: atomicrmw
// RUN(VECTORS) --width 8 --local-size 64
// VECTORS-NOT: <8 x i8>
kernel void k(global uchar *counts, global const uint *keys)
{
    int i = get_global_id(0);
    counts[16 * i + (keys[i] & 15)]++;
}
