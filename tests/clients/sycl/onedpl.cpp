// oneDPL's algorithms against the standard library's, at sizes that take its different paths.
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>

#include "cases.h"

#include <numeric>
#include <random>

// Calls `check` with a policy, random numbers on the host, their copy, and room for results.
template <typename F> static void for_each_size(sycl::queue &q, F check)
{
    std::mt19937 random;
    for (size_t count : {1, 100, 5000, 300007}) {
        std::vector<int> host(count);
        for (int &value : host)
            value = int(random() % 2001) - 1000;
        int *in = zeros<int>(q, count);
        std::copy(host.begin(), host.end(), in);
        check(dpl::execution::make_device_policy(q), host, in, in + count, zeros<int>(q, count));
    }
}

CASE(radix_sort)
{
    for_each_size(q, [](auto policy, std::vector<int> &host, int *first, int *last, int *) {
        dpl::sort(policy, first, last);
        std::sort(host.begin(), host.end());
        EXPECT(std::equal(first, last, host.begin()));
    });
}

CASE(merge_sort)
{
    for_each_size(q, [](auto policy, std::vector<int> &host, int *first, int *last, int *) {
        auto nearer_zero = [](int a, int b) { return a * a < b * b; };
        dpl::stable_sort(policy, first, last, nearer_zero);
        std::stable_sort(host.begin(), host.end(), nearer_zero);
        EXPECT(std::equal(first, last, host.begin()));
    });
}

CASE(scan)
{
    for_each_size(q, [](auto policy, std::vector<int> &host, int *first, int *last, int *out) {
        dpl::inclusive_scan(policy, first, last, out);
        std::partial_sum(host.begin(), host.end(), host.begin());
        EXPECT(std::equal(host.begin(), host.end(), out));
    });
}

CASE(reduce)
{
    for_each_size(q, [](auto policy, std::vector<int> &host, int *first, int *last, int *) {
        EXPECT(dpl::reduce(policy, first, last, 5) == std::accumulate(host.begin(), host.end(), 5));
    });
}

CASE(copy_if)
{
    for_each_size(q, [](auto policy, std::vector<int> &host, int *first, int *last, int *out) {
        auto wanted = [](int x) { return x % 3 == 0; };
        int *end = dpl::copy_if(policy, first, last, out, wanted);
        std::vector<int> expected;
        std::copy_if(host.begin(), host.end(), std::back_inserter(expected), wanted);
        EXPECT(std::equal(out, end, expected.begin(), expected.end()));
    });
}

int main(int argc, char **argv)
{
    return run_cases(argc, argv);
}
