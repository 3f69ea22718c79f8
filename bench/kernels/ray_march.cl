// An endless row of spheres above a floor.
float scene(float3 p)
{
    float3 cell = (float3)(p.x - 3.0f * floor(p.x / 3.0f) - 1.5f, p.y, p.z - 6.0f);
    return fmin(length(cell) - 1.0f, p.y + 1.0f);
}

__kernel void ray_march(__global float *depth, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float3 direction =
        normalize((float3)((x - 0.5f * width) / height, 0.5f - (float)y / height, 1.0f));
    float t = 0.0f;
    for (int i = 0; i < 96; i++) {
        float d = scene(direction * t);
        if (d < 0.001f || t > 40.0f)
            break;
        t += d;
    }
    depth[y * width + x] = fmin(t, 40.0f);
}
