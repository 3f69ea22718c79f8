__kernel void heat_3d(__global float *out, __global const float *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= n || y >= n || z >= n)
        return;
    int left = (x + n - 1) % n, right = (x + 1) % n;
    int down = (y + n - 1) % n, up = (y + 1) % n;
    int back = (z + n - 1) % n, front = (z + 1) % n;
    float around = in[(z * n + y) * n + left] + in[(z * n + y) * n + right] +
                   in[(z * n + down) * n + x] + in[(z * n + up) * n + x] +
                   in[(back * n + y) * n + x] + in[(front * n + y) * n + x];
    out[(z * n + y) * n + x] = 0.4f * in[(z * n + y) * n + x] + 0.1f * around;
}
