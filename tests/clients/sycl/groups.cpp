// What the items of a work-group or a sub-group do together.
#include "cases.h"

#include <numeric>

namespace experimental = sycl::ext::oneapi::experimental;

constexpr int GROUP = 64, ITEMS = 4 * GROUP;
const sycl::nd_range<1> whole(ITEMS, GROUP);

CASE(local_memory)
{
    int *out = zeros<int>(q, ITEMS);
    q.submit([&](sycl::handler &h) {
         sycl::local_accessor<int> tile(GROUP, h);
         h.parallel_for(whole, [=](sycl::nd_item<1> it) {
             int lid = it.get_local_id(0);
             auto &fixed = *sycl::ext::oneapi::group_local_memory<int[GROUP]>(it.get_group());
             tile[lid] = it.get_global_id(0);
             fixed[lid] = 1000 * lid;
             sycl::group_barrier(it.get_group());
             out[it.get_global_id(0)] = tile[GROUP - 1 - lid] + fixed[lid ^ 1];
         });
     }).wait();
    for (int i = 0; i < ITEMS; i++)
        EXPECT(out[i] == (i ^ (GROUP - 1)) + 1000 * (i % GROUP ^ 1));
}

CASE(hierarchical)
{
    int *out = zeros<int>(q, ITEMS);
    q.submit([&](sycl::handler &h) {
         h.parallel_for_work_group(sycl::range(4), sycl::range(GROUP), [=](sycl::group<1> g) {
             int tile[GROUP], base = 1000 * g.get_group_id(0);
             g.parallel_for_work_item(
                 [&](sycl::h_item<1> it) { tile[it.get_local_id(0)] = base + it.get_local_id(0); });
             g.parallel_for_work_item([&](sycl::h_item<1> it) {
                 out[it.get_global_id(0)] = tile[it.get_local_id(0) ^ 1];
             });
         });
     }).wait();
    for (int i = 0; i < ITEMS; i++)
        EXPECT(out[i] == i / GROUP * 1000 + (i % GROUP ^ 1));
}

CASE(asynchronous_copy)
{
    int *data = zeros<int>(q, ITEMS);
    std::iota(data, data + ITEMS, 0);
    q.submit([&](sycl::handler &h) {
         sycl::local_accessor<int> tile(GROUP, h);
         h.parallel_for(whole, [=](sycl::nd_item<1> it) {
             auto from = sycl::address_space_cast<sycl::access::address_space::global_space,
                                                  sycl::access::decorated::yes>(
                 data + it.get_group(0) * GROUP);
             it.wait_for(it.async_work_group_copy(
                 tile.get_multi_ptr<sycl::access::decorated::yes>(), from, GROUP));
             data[it.get_global_id(0)] = tile[it.get_local_id(0) ^ 3];
         });
     }).wait();
    for (int i = 0; i < ITEMS; i++)
        EXPECT(data[i] == (i ^ 3));
}

struct pair {
    char tag;
    double value;
};

CASE(sub_group_shuffles)
{
    long *out = zeros<long>(q, 6 * ITEMS);
    q.parallel_for(whole, [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(8)]] {
         sycl::sub_group s = it.get_sub_group();
         long i = it.get_global_id(0), *mine = out + 6 * i;
         mine[0] = sycl::select_from_group(s, i, 3);
         mine[1] = sycl::permute_group_by_xor(s, sycl::long2(0, i), 5).y();
         mine[2] = sycl::shift_group_left(s, float(i), 1);
         mine[3] = sycl::shift_group_right(s, pair{1, double(i)}, 2).value;
         mine[4] = sycl::group_broadcast(s, short(i), 7);
         mine[5] = sycl::ext::oneapi::group_ballot(s, i % 4 == 0).count();
     }).wait();
    for (int i = 0; i < ITEMS; i++) {
        long *got = out + 6 * i;
        EXPECT(got[0] == i / 8 * 8 + 3 && got[1] == (i ^ 5) && got[4] == (i | 7) && got[5] == 2);
        EXPECT((i % 8 == 7 || got[2] == i + 1) && (i % 8 < 2 || got[3] == i - 2));
    }
}

CASE(sub_group_blocks)
{
    int *data = zeros<int>(q, 2 * ITEMS);
    std::iota(data, data + 2 * ITEMS, 0);
    q.submit([&](sycl::handler &h) {
         sycl::local_accessor<int> tile(2 * GROUP, h);
         h.parallel_for(whole, [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(16)]] {
             sycl::sub_group s = it.get_sub_group();
             auto how = experimental::properties(experimental::data_placement_striped,
                                                 experimental::contiguous_memory,
                                                 experimental::full_group);
             int *global = data + it.get_global_id(0) / 16 * 32,
                 *local = &tile[s.get_group_id() * 32];
             sycl::int2 rows;
             experimental::group_load(s, global, rows, how);
             experimental::group_store(s, sycl::int2(rows.y(), -rows.x()), local, how);
             experimental::group_load(s, local, rows, how);
             experimental::group_store(s, rows, global, how);
         });
     }).wait();
    for (int i = 0; i < 2 * ITEMS; i++)
        EXPECT(data[i] == (i % 32 < 16 ? i + 16 : 16 - i));
}

// Reduces and scans over the work-group and over sub-groups of 16.
template <typename T, typename Operation>
static void check_algorithms(sycl::queue &q, Operation operation, T (*value)(int))
{
    T *in = zeros<T>(q, ITEMS), *out = zeros<T>(q, 6 * ITEMS);
    for (int i = 0; i < ITEMS; i++)
        in[i] = value(i);
    q.parallel_for(whole, [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(16)]] {
         size_t i = it.get_global_id(0);
         auto over = [&](auto group, T *results) {
             results[0] = sycl::reduce_over_group(group, in[i], operation);
             results[1] = sycl::inclusive_scan_over_group(group, in[i], operation);
             results[2] = sycl::exclusive_scan_over_group(group, in[i], operation);
         };
         over(it.get_group(), out + 6 * i);
         over(it.get_sub_group(), out + 6 * i + 3);
     }).wait();
    for (int i = 0; i < ITEMS; i++)
        for (int size : {GROUP, 16}) {
            T *first = in + i / size * size, *got = out + 6 * i + (size == 16 ? 3 : 0);
            T identity = sycl::known_identity_v<Operation, T>;
            EXPECT(got[0] == std::accumulate(first, first + size, identity, operation));
            EXPECT(got[1] == std::accumulate(first, in + i + 1, identity, operation));
            EXPECT(got[2] == std::accumulate(first, in + i, identity, operation));
        }
}

CASE(sums_and_extremes)
{
    check_algorithms<float>(q, sycl::plus<float>(), [](int i) { return i * 0.5f; });
    check_algorithms<short>(q, sycl::minimum<short>(), [](int i) { return short(i * 7919); });
    check_algorithms<unsigned char>(q, sycl::maximum<unsigned char>(),
                                    [](int i) { return (unsigned char)(i * 37); });
}

CASE(products_and_bits)
{
    check_algorithms<double>(q, sycl::multiplies<double>(), [](int i) { return i % 3 ? 2 : -0.5; });
    check_algorithms<unsigned>(q, sycl::multiplies<unsigned>(), [](int i) { return 2U * i + 1; });
    check_algorithms<long>(q, sycl::bit_xor<long>(), [](int i) { return i * 0x123456789L; });
    check_algorithms<bool>(q, sycl::logical_or<bool>(), [](int i) { return i % 50 == 20; });
}

CASE(votes_and_joint_algorithms)
{
    int *in = zeros<int>(q, 1000), *scanned = zeros<int>(q, 1000), *out = zeros<int>(q, 5);
    std::iota(in, in + 1000, 0);
    q.parallel_for(sycl::nd_range<2>({5, 7}, {5, 7}), [=](sycl::nd_item<2> it) {
         sycl::group<2> g = it.get_group();
         int id = it.get_local_linear_id();
         int results[] = {sycl::any_of_group(g, id == 9), sycl::all_of_group(g, id != 9),
                          sycl::group_broadcast(g, char(id), 23),
                          sycl::joint_reduce(g, in, in + 1000, sycl::plus<>()),
                          sycl::joint_none_of(g, in, in + 1000, [](int x) { return x < 0; })};
         sycl::joint_inclusive_scan(g, in, in + 1000, scanned, sycl::plus<>());
         if (id < 5)
             out[id] = results[id];
     }).wait();
    EXPECT(out[0] == 1 && out[1] == 0 && out[2] == 23 && out[3] == 499500 && out[4] == 1);
    for (int i = 0; i < 1000; i++)
        EXPECT(scanned[i] == i * (i + 1) / 2);
}

CASE(reductions)
{
    long *sum = zeros<long>(q, 1);
    double *most = zeros<double>(q, 1);
    float *halves = zeros<float>(q, 1);
    q.parallel_for(sycl::range(100003), sycl::reduction(sum, sycl::plus<>()),
                   sycl::reduction(most, sycl::maximum<>()), [](sycl::id<1> i, auto &s, auto &m) {
                       s += i[0];
                       m.combine(i[0] % 1000);
                   });
    q.parallel_for(whole, sycl::reduction(halves, sycl::plus<>()), [](sycl::nd_item<1>, auto &s) {
         s += 0.5f;
     }).wait();
    EXPECT(*sum == 100003L * 100002 / 2 && *most == 999 && *halves == ITEMS * 0.5f);
}

int main(int argc, char **argv)
{
    return run_cases(argc, argv);
}
