// Each item is one long chain. Eight full vectors run together to hide it, at any trip count.
// RUN(CHECK) --report
// RUN(CHECK) --report --word 16=16
// CHECK: width 8 along dimension 0, in blocks of 8 x 1 vectors
// CHECK-NEXT: long runs also measure --schedule 1: blocks twice as large
// RUN(RIVAL) --report --schedule 2
// RIVAL: in blocks of 4 x 1 vectors
// RIVAL-NEXT: long runs also measure --schedule 0: the cost model's favourite
kernel void k(global float *out, global const float *keys, int rounds)
{
    int i = get_global_id(0), n = get_global_size(0);
    float key[6], x = 1;
    for (int j = 0; j < 6; j++)
        key[j] = keys[j * n + i];
    for (int r = 0; r < rounds; r++)
        for (int j = 0; j < 6; j++)
            x = sqrt(x * x + key[j]) * 0.5f + 0.25f;
    out[i] = x;
}
