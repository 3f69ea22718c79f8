// A machine for the pool, in place of what Linux would say. CPUs are dealt out to the nodes in
// turn, and then to each node's last-level caches, so that their numbers say nothing of distance.
#pragma once

// Before the pool's first use.
void machine_pretend(unsigned cpus, unsigned nodes, unsigned caches);
