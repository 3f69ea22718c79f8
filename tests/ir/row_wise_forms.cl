// A walk along each item's own row is transposed in either direction, and with a branch inside.
// RUN(CHECK) --report -DAT=j -DWHEN=1
// RUN(CHECK) --report -DAT=n-1-j -DWHEN=1
// RUN(CHECK) --report -DAT=j -DWHEN=sum<limit
// CHECK: load from 'rows' is a run of {{[0-9]+}} elements for each lane, transposed
kernel void k(global float *sums, global const float *rows, int n, float limit)
{
    int i = get_global_id(0);
    float sum = 0.0f;
    for (int j = 0; j < n; j++) {
        float value = rows[i * n + (AT)];
        if (WHEN)
            sum = sum * 0.5f + value;
    }
    sums[i] = sum;
}
