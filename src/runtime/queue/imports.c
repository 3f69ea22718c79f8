#include "runtime/queue/imports.h"

#include "runtime/reference/meetings.h"
#include "runtime/reference/reference.h"
#include "weft/enqueue.h"
#include "weft/faults.h"
#include "weft/pipe.h"
#include "weft/printf.h"
#include "weft/races.h"
#include "weft/reference.h"
#include "weft/traps.h"
#include "weft/windows.h"

typedef void any_function(void);

const kernel_import kernel_imports[] = {
    {WEFT_PRINTF_SYMBOL, (any_function *)weft_printf},
    {WEFT_FAULT_SYMBOL, (any_function *)weft_fault},
    {WEFT_FIND_OBJECT_SYMBOL, (any_function *)weft_find_object},
    {WEFT_BARRIER_CHECK_SYMBOL, (any_function *)weft_items_parted},
    {WEFT_TRAP_SYMBOL, (any_function *)weft_trap},
    {WEFT_ASSERTION_SYMBOL, (any_function *)weft_fail_assertion},
    {WEFT_FOLLOW_TRAP_SYMBOL, (any_function *)weft_follow_trap},
    {WEFT_WINDOW_REVIEW_SYMBOL, (any_function *)weft_window_review},
    {"__weft_launch", (any_function *)reference_launch},
    {"__weft_global_id", (any_function *)reference_global_id},
    {"__weft_local_id", (any_function *)reference_local_id},
    {"__weft_group_id", (any_function *)reference_group_id},
    {"__weft_local_size", (any_function *)reference_local_size},
    {"__weft_is_local", (any_function *)reference_is_local},
    {"__weft_is_private", (any_function *)reference_is_private},
    {WEFT_RETURN_SYMBOL, reference_return},
    {"__weft_barrier", reference_barrier},
    {"weft_watch_load", (any_function *)weft_watch_load},
    {"weft_watch_store", (any_function *)weft_watch_store},
    {"weft_watch_fill", (any_function *)weft_watch_fill},
    {"weft_watch_move", (any_function *)weft_watch_move},
    {"weft_watch_use", (any_function *)weft_watch_use},
    {"weft_watch_image", (any_function *)weft_watch_image},
    {"weft_watch_texel", (any_function *)weft_watch_texel},
    {"weft_watch_image_end", (any_function *)weft_watch_image_end},
    {"weft_watch_fence", (any_function *)weft_watch_fence},
    {"weft_watch_barrier_flags", (any_function *)weft_watch_barrier_flags},
    {"weft_watch_barrier", (any_function *)weft_watch_barrier},
    {"weft_watch_copy", (any_function *)weft_watch_copy},
    {"weft_watch_copy_end", (any_function *)weft_watch_copy_end},
    {"weft_watch_copy_wait", (any_function *)weft_watch_copy_wait},
    {"weft_watch_copy_fence", (any_function *)weft_watch_copy_fence},
    {"__weft_sub_group_id", (any_function *)meetings_sub_group_id},
    {"__weft_sub_group_lane", (any_function *)meetings_lane},
    {"__weft_meeting_place", (any_function *)meetings_name_place},
    {"__weft_collective_barrier", (any_function *)meetings_barrier},
    {"__weft_collective_repeat", (any_function *)meetings_barrier},
    {"__weft_collective_ballot", (any_function *)meetings_ballot},
    {"__weft_collective_shuffle_32", (any_function *)meetings_shuffle_32},
    {"__weft_collective_shuffle_64", (any_function *)meetings_shuffle_64},
    {"__weft_collective_combine_32", (any_function *)meetings_combine_32},
    {"__weft_collective_combine_64", (any_function *)meetings_combine_64},
    {"weft_pipe_reserve", (any_function *)weft_pipe_reserve},
    {"weft_pipe_commit", (any_function *)weft_pipe_commit},
    {"weft_pipe_packet", (any_function *)weft_pipe_packet},
    {"weft_pipe_count", (any_function *)weft_pipe_count},
    {"weft_pipe_capacity", (any_function *)weft_pipe_capacity},
    {"weft_enqueue", (any_function *)weft_enqueue},
    {"weft_default_queue", (any_function *)weft_default_queue},
    {"weft_block_group_items", (any_function *)weft_block_group_items},
    {"weft_event_create", (any_function *)weft_event_create},
    {"weft_event_retain", (any_function *)weft_event_retain},
    {"weft_event_release", (any_function *)weft_event_release},
    {"weft_event_set_status", (any_function *)weft_event_set_status},
    {"weft_event_capture_times", (any_function *)weft_event_capture_times},
    {NULL, NULL},
};
