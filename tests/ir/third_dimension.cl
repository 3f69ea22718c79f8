// Lanes lie along whichever dimension makes the accesses contiguous.
// RUN(CHECK) --report
// CHECK: width 8 along dimension 2
// CHECK: load from 'in' is contiguous
kernel void k(global float *out, global const float *in, int ny, int nz)
{
    int at = (get_global_id(0) * ny + get_global_id(1)) * nz + get_global_id(2);
    out[at] = 2 * in[at];
}
