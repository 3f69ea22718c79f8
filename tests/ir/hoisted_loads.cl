// The terms are the same in every round, but there are more than the registers hold. So each is
// loaded where it is used, unless the loop may change it.
// RUN(SUNK) --local-size 8
// SUNK: call <8 x float> @llvm.fma
// SUNK: load <8 x float>, ptr addrspace(1)
// SUNK-NEXT: call <8 x float> @llvm.fma
// RUN(KEPT) --local-size 8 --flags small-ids,small-buffers
// KEPT-COUNT-20: load <8 x float>, ptr addrspace(1)
// KEPT: call <8 x float> @llvm.fma
kernel void k(global float *out, global const float *in, int rounds)
{
    int x = get_local_id(0);
    float terms[20], sum = x;
#pragma unroll
    for (int i = 0; i < 20; i++)
        terms[i] = in[8 * i + x];
    int round = 0;
    do {
        float factor = sum;
#pragma unroll
        for (int i = 0; i < 20; i++)
            sum = sum * factor + terms[i];
        out[8 * round + x] = sum;
    } while (++round < rounds);
}
