// The one place that examines the CPU.
//
// The driver does so in the host, and both sends the description to the compiler and puts it in the
// cache's keys. The compiler may see another CPU, since an emulator does not follow it.
#pragma once

#include "isa/sets.h"

typedef struct host_cpu {
    const instruction_set *set; // the newest that it has
    // Three words: that set's name, LLVM's name for the CPU to tune for, and LLVM's features. They
    // switch off whatever that CPU has and this one lacks. Equal descriptions give equal code.
    char description[512];
} host_cpu;

const host_cpu *host_cpu_get(void);
// Whether this CPU runs code for the set of this name.
bool host_cpu_runs(const char *name);
// Writes the name under which the CPU is sold, and returns its designer's id on the PCI bus, or
// zero.
unsigned host_cpu_identify(char *name, size_t size);
