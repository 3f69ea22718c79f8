// Answers the requests of the one process that started this one.
#pragma once

// Ends the process when the host hangs up (even during a request), when no request has
// come for a while, or after a request that took much memory. Returns only if it cannot start.
// `cpu` is what its requests will name, for target_open.
int serve_host(const char *cpu);
