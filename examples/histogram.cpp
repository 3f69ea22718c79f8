// Counts the values in each channel of a picture, through the C++ bindings.
//
// Like many real programs, it adds to write-only buffers that it never cleared. OpenCL does not
// promise that this works, but Weft does: new buffers read as zero.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <cstdio>
#include <vector>

namespace
{

constexpr int width = 641, height = 479, channels = 4, levels = 256;

constexpr char source[] = R"(
__kernel void histogram(__global const uchar4 *picture, __global uint *red, __global uint *green,
                        __global uint *blue, __global uint *alpha)
{
    uchar4 pixel = picture[get_global_id(1) * get_global_size(0) + get_global_id(0)];
    atomic_inc(&red[pixel.x]);
    atomic_inc(&green[pixel.y]);
    atomic_inc(&blue[pixel.z]);
    atomic_inc(&alpha[pixel.w]);
})";

bool counts_are_right()
{
    std::vector<cl_uchar> picture(width * height * channels);
    std::vector<std::vector<cl_uint>> expected(channels, std::vector<cl_uint>(levels));
    for (size_t i = 0; i < picture.size(); i++) {
        picture[i] = i * i / 4093;
        expected[i % channels][picture[i]]++;
    }

    cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    cl::Kernel kernel(cl::Program(context, source, true), "histogram");
    cl::Buffer pixels(queue, picture.begin(), picture.end(), true);
    kernel.setArg(0, pixels);
    std::vector<cl::Buffer> bins;
    for (int channel = 0; channel < channels; channel++)
        kernel.setArg(1 + channel,
                      bins.emplace_back(context, CL_MEM_WRITE_ONLY, levels * sizeof(cl_uint)));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(width, height), cl::NullRange);

    std::vector<std::vector<cl_uint>> counts(channels, std::vector<cl_uint>(levels));
    for (int channel = 0; channel < channels; channel++)
        cl::copy(queue, bins[channel], counts[channel].begin(), counts[channel].end());
    return counts == expected;
}

} // namespace

int main()
{
    try {
        if (counts_are_right()) {
            std::printf("All %d bins are right.\n", channels * levels);
            return 0;
        }
        std::fputs("The counts are wrong.\n", stderr);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s failed.\n", error.what());
    }
    return 1;
}
