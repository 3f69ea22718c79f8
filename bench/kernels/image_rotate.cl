__constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void image_rotate(__global float4 *out, __read_only image2d_t in, float cosine, float sine,
                           int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < width && y < height) {
        float2 from = (float2)(x * cosine - y * sine, x * sine + y * cosine);
        out[y * width + x] = read_imagef(in, bilinear, from);
    }
}
