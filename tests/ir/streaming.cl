// In a launch too large for the caches, stores bypass them if the kernel never reads that buffer.
// RUN(LARGE) --flags small-ids,small-buffers,disjoint,streaming
// LARGE-NOT: store <8 x i32> {{.*}} !nontemporal
// LARGE: store <8 x float> {{.*}} !nontemporal
// LARGE-NOT: store <8 x i32> {{.*}} !nontemporal
// LARGE: fence seq_cst
// RUN(SMALL)
// SMALL-NOT: nontemporal
kernel void k(global float *written, global int *updated)
{
    size_t i = get_global_id(0);
    written[i] = updated[i]++;
}
