__kernel void particles(__global float4 *moved, __global const float4 *position,
                        __global const float4 *velocity, float dt, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float4 v = velocity[i] + (float4)(0.0f, -9.81f, 0.0f, 0.0f) * dt;
    float4 p = position[i] + v * dt;
    if (p.y < 0.0f)
        p.y = -p.y;
    p.w = dot(v.xyz, v.xyz);
    moved[i] = p;
}
