// SVE's predicates, gathers and scatters are used at each length, and no lane gets a branch.
// RUN(SVE) --cpu neoverse-v1 --emit assembly --width 8
// RUN(SVE) --cpu neoverse-v2 --emit assembly --width 4
// RUN(SVE) --cpu sve512 --emit assembly --width 16
// SVE-DAG: ld1w { z{{[0-9]+}}.s }, p{{[0-9]}}/z, [x{{[0-9]+}}, z{{[0-9]+}}.s, sxtw #2]
// SVE-DAG: st1w { z{{[0-9]+}}.s }, p{{[0-9]}}, [x{{[0-9]+}}, z{{[0-9]+}}.s, sxtw #2]
// SVE-DAG: st1b { z{{[0-9]+}}.{{[bs]}} }, p{{[0-9]}}, [x
// RUN(NEON) --cpu neoverse-n1 --emit assembly --width 4
// NEON-NOT: z{{[0-9]+}}.
// LLVM's own vectoriser takes this loop, and must keep to the fixed length.
// RUN(ROW) --cpu neoverse-v1 --width 1 -D ROWS
// ROW-NOT: vscale x
// ROW: fadd <8 x float>
// ROW-NOT: vscale x
// Records are taken apart in registers.
// RUN(RECORDS) --cpu neoverse-v1 --emit assembly --local-size 64 -D RECORDS
// RECORDS-NOT: mov {{[sz][0-9]+(.s)?}}, {{[vz][0-9]+}}.s[
// RECORDS: tbl z
// RECORDS-NOT: mov {{[sz][0-9]+(.s)?}}, {{[vz][0-9]+}}.s[
// Bytes that come from wider lanes can be extended to 64 bits: see backend/byte_extensions.h.
// RUN(BYTES) --cpu neoverse-v1 --emit assembly --width 8 -D BYTES
// RUN(BYTES) --cpu neoverse-v1 --emit assembly --width 32 -D BYTES
// BYTES: {{fdivr?}} z
#if defined(BYTES)
kernel void k(global ulong *out, global const uchar *in)
{
    int i = get_global_id(0);
    out[i] = 37 / (ulong)(uchar)((in[i] & 3) + 1) * 0x100000003;
}
#elif defined(RECORDS)
kernel void k(global float *out, global const float *in)
{
    int i = get_global_id(0);
    out[i] = in[3 * i] * in[3 * i + 1] + in[3 * i + 2];
}
#elif defined(ROWS)
kernel void k(global float *a, int n)
{
    size_t g = get_global_id(0);
    for (int i = 0; i < n; i++)
        a[g * n + i] += 1;
}
#else
kernel void k(global float *out, global uchar *marks, global const float *in, global const int *at)
{
    int i = get_global_id(0), place = at[i];
    if (place >= 0 || in[i] > 0) {
        out[place] = in[place];
        marks[i] = 1;
    }
}
#endif
