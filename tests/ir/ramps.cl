// Strides that are only known at run time, and a position that is divided out of a flat id in a
// loop. Each block divides once, in scalar code, and tests whether its accesses are contiguous.
// RUN(CHECK) --report
// CHECK: width 8 along dimension 0, in blocks of {{[48]}} x 1
// CHECK: division is made once for each block
// CHECK: load from 'in' is contiguous if its run-time stride allows
// CHECK-NOT: take turns
// RUN(CODE)
// CODE-DAG: sdiv i64
// CODE-DAG: icmp eq i64
// CODE-DAG: load <8 x float>
kernel void k(global float *out, global const float *in, global const long *layout, int rank)
{
    long rest = get_global_id(0), at = 0;
    for (int d = 0; d < rank; d++) {
        long next = rest / layout[d];
        at += (rest - next * layout[d]) * layout[rank + d];
        rest = next;
    }
    out[get_global_id(0)] = in[at];
}
