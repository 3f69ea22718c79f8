// Sections that a fork must not cut in two.
//
// A child gets the memory of all threads, but only the thread that forked. It would find the
// dynamic linker locked for ever, or a tree half rotated. So `fork` waits until no other thread is
// between these calls. Sections may nest and do not exclude each other. Keep them short, and take
// no lock and call nothing of the host's inside one.
#pragma once

void fork_defer(void);
void fork_allow(void);
