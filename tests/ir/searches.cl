// In lanes a search carries 32-bit indices, and hands those that grow too large to a rare copy.
// RUN(LANES) --width 8
// LANES: phi <8 x i32>
// LANES: icmp ult <8 x i32> {{.*}} (i32 134217728)
// LANES: @llvm.masked.gather.v8f32
// In scalar code each step is free of branches.
// RUN(SCALAR) --width 1 --emit assembly
// SCALAR: vucomiss
// SCALAR-NEXT: cmov
kernel void k(global int *out, global const float *keys, global const float *table, ulong count)
{
    float key = keys[get_global_id(0)];
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table[middle] <= key)
            low = middle + 1;
        else
            high = middle;
    }
    out[get_global_id(0)] = low;
}
