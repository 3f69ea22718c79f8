// Updates whose results nobody sees go, without locks, to a copy in local memory.
// RUN(COPY)
// COPY: store i32 {{.*}}, ptr addrspace(3)
// If another argument may be the same memory, they must land at once.
// RUN(OVERLAP) --flags small-ids,small-buffers
// OVERLAP-NOT: store
// OVERLAP: atomicrmw add
// OVERLAP-NOT: store
kernel void k(global int *bins, global const uchar *data)
{
    atomic_inc(&bins[data[get_global_id(0)]]);
}
