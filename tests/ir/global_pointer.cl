// A generic pointer into a buffer needs no test of its address to be known as global.
// RUN(CHECK) --local-size 64 --options -cl-std=CL3.0
// CHECK-NOT: ptrtoint
// CHECK: store <8 x float>
// CHECK-NOT: ptrtoint
kernel void k(global float *out)
{
    float *place = out + get_global_id(0);
    *to_global(place) = 1;
}
