__kernel void nearest_centre(__global int *nearest, __global const float *points,
                             __global const float *centres, int n, int k, int dimensions)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float best = FLT_MAX;
    int best_centre = 0;
    for (int c = 0; c < k; c++) {
        float distance2 = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            float difference = points[i * dimensions + d] - centres[c * dimensions + d];
            distance2 += difference * difference;
        }
        if (distance2 < best) {
            best = distance2;
            best_centre = c;
        }
    }
    nearest[i] = best_centre;
}
