// Tests that need a process of their own.
#pragma once

// Runs `body` in a forked child that then calls exit. Fails the test if an assertion fails there,
// or if the child crashes or hangs. A parent that has made no OpenCL call gives it a fresh driver.
void child_run(void (*body)(void));
