// An item that fills a row of its own has that loop in lanes, and one that sums a row does not.
// RUN(FILLS) --report --kernel fills
// FILLS: width 1
// FILLS: loop runs in lanes
// RUN(SUMS) --report --kernel sums
// SUMS: width 8
kernel void fills(global float *c, global const float *a, global const float *b, int n)
{
    int row = get_global_id(0);
    for (int column = 0; column < n; column++) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
}

kernel void sums(global float *c, global const float *a, int n)
{
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k];
    c[row] = sum;
}
