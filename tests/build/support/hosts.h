// Host processes of a test's own. The driver reads its environment once, so the test program itself
// must leave OpenCL alone and do all such work in a host.
#pragma once

#include "programs.h"

#include <sys/types.h>

// Set-up and tear-down for cmocka: the test runs in an empty folder, with the cache in ./cache, and
// whatever it changes in the environment is undone.
int hosts_enter_folder(void **state);
int hosts_leave_folder(void **state);
#define HOST_TEST(name) \
    cmocka_unit_test_setup_teardown(name, hosts_enter_folder, hosts_leave_folder)

// Runs `body` in a new process with an open fixture. Its standard error, with the driver's log, is
// appended to a file.
pid_t hosts_start(void (*body)(void));
// Fails the test if the host does.
void hosts_wait(pid_t host);
void hosts_run(void (*body)(void));

// How often the hosts have logged these words.
int hosts_count_logged(const char *words);
void hosts_clear_log(void);
// The compiler that a host started last.
pid_t hosts_latest_compiler(void);

void hosts_write_file(const char *path, const char *text);
