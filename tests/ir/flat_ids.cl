// A flat id that is divided by a constant becomes two, and the stencil's loads contiguous.
// RUN(CHECK) --report
// CHECK: width 8 along dimension 0
// CHECK-NEXT: the items run as rows of 640
// CHECK: load from 'in' is contiguous
// CHECK-NOT: gathered
// CHECK-NOT: where a test allows
// With an offset, the id's remainder is not the column of a row that starts at item 0.
// RUN(OFFSET) --report --flags small-ids,small-buffers,disjoint
// OFFSET: kernel k
// OFFSET-NOT: rows of
kernel void k(global float *out, global const float *in)
{
    int i = get_global_id(0), y = i / 640, x = i % 640;
    out[i] = in[y * 642 + x] + in[(y + 1) * 642 + x + 1];
}
