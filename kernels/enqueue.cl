// Device-side enqueue. Clang calls the functions that take a block by plain names, with the block's
// kernel, which the front end turns into its number, and with its literal.
#include "overloads.h"
#include "primitives.h"
#include "weft/enqueue.h"
#include "weft/sub_group.h"

#define PARENT ((__global weft_parent *)__weft_launch()->parent)
#define NUMBER(handle) ((ulong)AS(__private void *, handle))
#define HANDLE(type, number) AS(type, (__private void *)(number))

// How a literal begins.
typedef struct literal {
    uint bytes, alignment;
} literal;

#define QUEUE_AND_RANGE queue_t queue, int flags, const __private ndrange_t *range
#define EVENTS uint wait_count, const __generic clk_event_t *wait_list, __generic clk_event_t *event
#define BLOCK const __generic void *code, const __generic literal *captures
#define LOCALS uint local_count, const __private size_t *local_bytes

// The SPIR-V reader calls this too. Children start once their parent has ended, which suits all
// flags.
int __enqueue_kernel_sized(QUEUE_AND_RANGE, EVENTS, BLOCK, uint bytes, uint alignment, LOCALS)
{
    weft_block block = {(ulong)code, (const __generic weft_ndrange *)range, captures,   bytes,
                        alignment,   (const __generic ulong *)local_bytes,  local_count};
    return weft_enqueue(PARENT, NUMBER(queue), &block, wait_count,
                        (const __generic ulong *)wait_list, (__generic ulong *)event);
}

int __enqueue_kernel_events_varargs(QUEUE_AND_RANGE, EVENTS, BLOCK, LOCALS)
{
    return __enqueue_kernel_sized(queue, flags, range, wait_count, wait_list, event, code, captures,
                                  captures->bytes, captures->alignment, local_count, local_bytes);
}

int __enqueue_kernel_basic_events(QUEUE_AND_RANGE, EVENTS, BLOCK)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, wait_list, event, code,
                                           captures, 0, 0);
}

int __enqueue_kernel_varargs(QUEUE_AND_RANGE, BLOCK, LOCALS)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, code, captures,
                                           local_count, local_bytes);
}

int __enqueue_kernel_basic(QUEUE_AND_RANGE, BLOCK)
{
    return __enqueue_kernel_varargs(queue, flags, range, code, captures, 0, 0);
}

OVERLOAD int enqueue_marker(queue_t queue, EVENTS)
{
    return weft_enqueue(PARENT, NUMBER(queue), 0, wait_count, (const __generic ulong *)wait_list,
                        (__generic ulong *)event);
}

OVERLOAD queue_t get_default_queue(void)
{
    return HANDLE(queue_t, weft_default_queue(PARENT));
}

uint __get_kernel_work_group_size_impl(BLOCK)
{
    return WEFT_MOST_GROUP_ITEMS;
}

uint __get_kernel_preferred_work_group_size_multiple_impl(BLOCK)
{
    return WEFT_DEFAULT_SUB_GROUP_SIZE;
}

static uint group_items(const __private ndrange_t *range, const __generic void *code)
{
    weft_block block = {(ulong)code, (const __generic weft_ndrange *)range};
    return weft_block_group_items(PARENT, &block);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(const __private ndrange_t *range, BLOCK)
{
    return WEFT_DEFAULT_SUB_GROUP_SIZE;
}

uint __get_kernel_sub_group_count_for_ndrange_impl(const __private ndrange_t *range, BLOCK)
{
    return (group_items(range, code) + WEFT_DEFAULT_SUB_GROUP_SIZE - 1) /
           WEFT_DEFAULT_SUB_GROUP_SIZE;
}

// These two are SPIR-V's alone.
uint __get_kernel_max_num_sub_groups(BLOCK)
{
    return WEFT_MOST_GROUP_ITEMS / WEFT_DEFAULT_SUB_GROUP_SIZE;
}

uint __get_kernel_local_size_for_sub_group_count(uint count, BLOCK)
{
    bool fits = count <= __get_kernel_max_num_sub_groups(code, captures);
    return fits ? count * WEFT_DEFAULT_SUB_GROUP_SIZE : 0;
}

OVERLOAD clk_event_t create_user_event(void)
{
    return HANDLE(clk_event_t, weft_event_create(PARENT));
}

OVERLOAD bool is_valid_event(clk_event_t event)
{
    return NUMBER(event) != 0 && NUMBER(event) != WEFT_NO_EVENT;
}

OVERLOAD void retain_event(clk_event_t event)
{
    weft_event_retain(PARENT, NUMBER(event));
}

OVERLOAD void release_event(clk_event_t event)
{
    weft_event_release(PARENT, NUMBER(event));
}

OVERLOAD void set_user_event_status(clk_event_t event, int status)
{
    weft_event_set_status(PARENT, NUMBER(event), status);
}

OVERLOAD void capture_event_profiling_info(clk_event_t event, clk_profiling_info name,
                                           __global void *value)
{
    weft_event_capture_times(PARENT, NUMBER(event), value);
}

typedef const __private size_t *sizes;

// `offset` and `group` may be null.
static ndrange_t range_of(uint dimensions, sizes offset, sizes all, sizes group)
{
    ndrange_t range = {dimensions};
    for (uint i = 0; i < dimensions; i++) {
        range.globalWorkOffset[i] = offset ? offset[i] : 0;
        range.globalWorkSize[i] = all[i];
        range.localWorkSize[i] = group ? group[i] : 0;
    }
    return range;
}

#define DEFINE_NDRANGE(n, T, address)                                   \
    OVERLOAD ndrange_t ndrange_##n##D(T all)                            \
    {                                                                   \
        return range_of(n, 0, address all, 0);                          \
    }                                                                   \
    OVERLOAD ndrange_t ndrange_##n##D(T all, T group)                   \
    {                                                                   \
        return range_of(n, 0, address all, address group);              \
    }                                                                   \
    OVERLOAD ndrange_t ndrange_##n##D(T offset, T all, T group)         \
    {                                                                   \
        return range_of(n, address offset, address all, address group); \
    }
DEFINE_NDRANGE(1, size_t, &)
DEFINE_NDRANGE(2, sizes, )
DEFINE_NDRANGE(3, sizes, )
