__kernel void box_blur_bytes(__global uchar *out, __global const uchar *in, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < width && y < height) {
        int sum = 0, count = 0;
        for (int sy = y - 2; sy <= y + 2; sy++) {
            for (int sx = x - 2; sx <= x + 2; sx++) {
                if (sx >= 0 && sx < width && sy >= 0 && sy < height) {
                    sum += in[sy * width + sx];
                    count++;
                }
            }
        }
        out[y * width + x] = sum / count;
    }
}
