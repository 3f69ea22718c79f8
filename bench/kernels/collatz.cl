__kernel void collatz(__global int *out, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    ulong value = i + 1;
    int steps = 0;
    while (value != 1) {
        if (value % 2 == 0)
            value /= 2;
        else
            value = 3 * value + 1;
        steps++;
    }
    out[i] = steps;
}
