// A scalar test shows that all lanes pass the bound, and leads to a copy that needs no mask.
// RUN(CHECK) --width 8 --local-size 64
// CHECK: icmp u{{[lg][te]}} i64
// CHECK: load <8 x float>
kernel void k(global float *out, global const float *in, ulong count, ulong rounds)
{
    float sum = 0;
    for (ulong round = 0; round < rounds; round++) {
        ulong i = (get_group_id(0) * rounds + round) * 64 + get_local_id(0);
        if (i < count)
            sum += in[i];
    }
    out[get_global_id(0)] = sum;
}
