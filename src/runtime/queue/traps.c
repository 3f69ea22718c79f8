#include "runtime/queue/traps.h"

#include "base/bytes.h"
#include "runtime/reference/reference.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

// Compiled kernels hold no lock and own no memory, so their frames can simply be dropped.
typedef struct trap_scope {
    weft_launch launch; // first, since the imports find the scope by it
    trap_state *state;
    bool is_reference;
    jmp_buf way_out;
} trap_scope;

void traps_run(trap_state *state, const weft_launch *launch, bool is_reference, trap_body *body,
               const void *data)
{
    if (atomic_load_explicit(&state->has_trapped, memory_order_relaxed))
        return;
    trap_scope scope = {.launch = *launch, .state = state, .is_reference = is_reference};
    if (setjmp(scope.way_out) == 0)
        body(&scope.launch, data);
}

_Noreturn void weft_trap(const weft_launch *launch, const char *cause, uint64_t x, uint64_t y,
                         uint64_t z)
{
    trap_scope *scope = (trap_scope *)launch;
    if (!atomic_exchange(&scope->state->has_trapped, true)) {
        byte_buffer message = {0};
        bytes_printf(&message, "work-item %" PRIu64, x);
        if (launch->work_dim > 1)
            bytes_printf(&message, ",%" PRIu64, y);
        if (launch->work_dim > 2)
            bytes_printf(&message, ",%" PRIu64, z);
        bytes_printf(&message, " %s", cause);
        scope->state->message = message.data;
    }
    if (scope->is_reference)
        reference_abandon();
    longjmp(scope->way_out, 1);
}

_Noreturn void weft_fail_assertion(const weft_launch *launch, const char *text, const char *file,
                                   int32_t line, const char *function, uint64_t x, uint64_t y,
                                   uint64_t z)
{
    char cause[2048];
    snprintf(cause, sizeof cause, "at %.600s:%" PRId32 ": %.600s: Assertion `%.600s` failed.",
             file ? file : "?", line, function ? function : "?", text ? text : "?");
    weft_trap(launch, cause, x, y, z);
}

void weft_follow_trap(const weft_launch *launch)
{
    trap_scope *scope = (trap_scope *)launch;
    if (atomic_load_explicit(&scope->state->has_trapped, memory_order_relaxed))
        longjmp(scope->way_out, 1);
}

const char *traps_failure(const trap_state *state)
{
    if (!atomic_load_explicit(&state->has_trapped, memory_order_relaxed))
        return NULL;
    return state->message ? state->message : "a work-item trapped";
}

void traps_free(trap_state *state)
{
    free(state->message);
    *state = (trap_state){0};
}
