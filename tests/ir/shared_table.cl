// Groups that read the same table become rows, so that one load of it serves several.
// RUN(CHECK) --report
// CHECK: the items run as rows of 16
// RUN(OWN) --report -DOWN
// OWN: kernel k
// OWN-NOT: rows of
__attribute__((reqd_work_group_size(16, 1, 1))) kernel void
k(global double *out, global const double *table, global const double *u)
{
    int element = get_group_id(0), me = get_local_id(0);
#ifdef OWN
    table += 400 * element;
#endif
    double sum = 0;
    for (int j = 0; j < 20; j++)
        sum += table[20 * me + j] * u[20 * element + j];
    out[20 * element + me] = sum;
}
