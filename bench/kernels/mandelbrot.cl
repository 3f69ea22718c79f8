__kernel void mandelbrot(__global int *out, int width, int height, int limit)
{
    int px = get_global_id(0);
    int py = get_global_id(1);
    if (px >= width || py >= height)
        return;
    float cx = -2.0f + 3.0f * px / width;
    float cy = -1.2f + 2.4f * py / height;
    float x = 0.0f, y = 0.0f;
    int steps = 0;
    while (x * x + y * y <= 4.0f && steps < limit) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        steps++;
    }
    out[py * width + px] = steps;
}
