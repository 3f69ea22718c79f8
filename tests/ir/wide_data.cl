// A test of a 64-bit recurrence's low bits makes no 32-bit copy of the recurrence.
// RUN(CHECK) --local-size 64
// CHECK: width 4 along dimension 0
// CHECK-NOT: mul {{.*}}x i32>
// CHECK: mul {{.*}}<4 x i64>
// CHECK-NOT: mul {{.*}}x i32>
kernel void k(global ulong *values)
{
    ulong value = values[get_global_id(0)];
    while (value > 1)
        value = value % 2 ? 3 * value + 1 : value / 2;
    values[get_global_id(0)] = value;
}
