// A trap that is not reached costs a test of the lanes, and leaves the loop vectorised.
// RUN(FULL) --local-size 64
// FULL: width 8 along dimension 0
// FULL-DAG: fadd {{.*}}<8 x float>
// FULL-DAG: @weft_trap(
kernel void k(global float *sums, global const float *in, int n)
{
    int i = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < n; j++) {
        float value = in[j * n + i];
        if (value < 0 || value > 9)
            __builtin_trap();
        sum += value;
    }
    sums[i] = sum;
}
