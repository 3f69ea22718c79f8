// Less usual things: compiler hints, large constants, kernel bundles and DPC++'s own extensions.
#include "cases.h"

#include <sycl/ext/oneapi/experimental/group_sort.hpp>

#include <array>
#include <numeric>

namespace experimental = sycl::ext::oneapi::experimental;

CASE(loop_hints)
{
    int *out = zeros<int>(q, 64);
    q.parallel_for(64, [=](sycl::id<1> i) [[intel::kernel_args_restrict]] {
#pragma unroll 4
         for (int k = 0; k < int(i); k++)
             out[i] += k ^ 1;
#pragma nounroll
         while (out[i] > 100)
             out[i] /= 3;
#pragma unroll
         for (int k = 0; k < 3; k++)
             out[i] = out[i] * 2 + k;
#pragma ivdep
         for (int k = 0; k < int(i) % 2; k++)
             out[i]++;
     }).wait();
    EXPECT(out[4] == 6 * 8 + 4 && out[21] == 211 / 3 * 8 + 5);
}

constexpr auto table = [] {
    std::array<int, 70000> values{};
    for (int i = 0; i < 70000; i++)
        values[i] = i % 1009;
    return values;
}();

CASE(long_table)
{
    int *out = zeros<int>(q, 70);
    q.parallel_for(70, [=](sycl::id<1> i) { out[i] = table[1000 * i + 999]; }).wait();
    for (int i = 0; i < 70; i++)
        EXPECT(out[i] == (1000 * i + 999) % 1009);
}

CASE(kernel_properties)
{
    int *out = zeros<int>(q, 64);
    struct kernel {
        int *out;
        void operator()(sycl::nd_item<1> it) const
        {
            out[it.get_global_id(0)] = it.get_sub_group().get_max_local_range()[0];
        }
        auto get(experimental::properties_tag) const
        {
            return experimental::properties{experimental::sub_group_size<8>};
        }
    };
    q.parallel_for(sycl::nd_range<1>(64, 32), kernel{out}).wait();
    EXPECT(out[63] == 8);
}

CASE(prefetch_and_annotations)
{
    int *data = zeros<int>(q, 64);
    q.parallel_for(64, [=](sycl::id<1> i) {
         experimental::prefetch(data + i, experimental::properties{experimental::prefetch_hint_L1});
         experimental::annotated_ptr aligned{data + i[0],
                                             experimental::properties{experimental::alignment<4>}};
         *aligned = int(i);
     }).wait();
    EXPECT(data[63] == 63);
}

CASE(sort_in_a_group)
{
    int *data = zeros<int>(q, 64);
    using sorter = experimental::default_sorters::group_sorter<int>;
    size_t bytes = sorter::memory_required(sycl::memory_scope::work_group, 64);
    q.submit([&](sycl::handler &h) {
         sycl::local_accessor<std::byte> room(bytes, h);
         h.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> it) {
             int i = it.get_local_id(0);
             data[i] = experimental::sort_over_group(it.get_group(), i * 37 % 64,
                                                     sorter(sycl::span(&room[0], bytes)));
         });
     }).wait();
    for (int i = 0; i < 64; i++)
        EXPECT(data[i] == i);
}

CASE(separate_compile_and_link)
{
    int *out = zeros<int>(q, 1);
    auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(
        q.get_context(), {sycl::get_kernel_id<class linked>()});
    auto executable = sycl::link(sycl::compile(input));
    q.submit([&](sycl::handler &h) {
         h.use_kernel_bundle(executable);
         h.single_task<class linked>([=] { *out = 12; });
     }).wait();
    EXPECT(*out == 12);
}

CASE(integers_of_a_chosen_width)
{
    long *out = zeros<long>(q, 32);
    q.parallel_for(32, [=](sycl::id<1> i) {
         _BitInt(13) small = _BitInt(13)(i[0]) * _BitInt(13)(100);
         unsigned _BitInt(57) large = ((unsigned _BitInt(57))(i[0]) << 48) / (i[0] + 1);
         out[i] = long(small) + long(large >> 32);
     }).wait();
    for (long i = 0; i < 32; i++)
        EXPECT(out[i] == 100 * i + (i << 16) / (i + 1));
}

CASE(images)
{
    std::vector<sycl::float4> texels(16, sycl::float4(1, 2, 3, 4));
    {
        sycl::image<2> image(texels.data(), sycl::image_channel_order::rgba,
                             sycl::image_channel_type::fp32, {4, 4});
        q.submit([&](sycl::handler &h) {
            auto to = image.get_access<sycl::float4, sycl::access::mode::write>(h);
            h.parallel_for(sycl::range(4, 4), [=](sycl::id<2> at) {
                to.write(sycl::int2(at[0], at[1]), sycl::float4(at[0] + 4.0f * at[1]));
            });
        });
    }
    for (int i = 0; i < 16; i++)
        EXPECT(texels[i].w() == i);
}

int main(int argc, char **argv)
{
    return run_cases(argc, argv);
}
