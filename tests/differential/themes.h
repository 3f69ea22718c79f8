// Themes: small kernels that each aim at one of the planner's transformations, or just miss it.
//
// In a kernel that draws on the whole grammar, something else nearly always rules those out.
#pragma once

#include "differential/plan.h"

enum {
    THEME_ROW_LENGTH = 40 // of the rows of `a` and `b` that an item owns, if the theme has rows
};

typedef struct theme {
    const char *name;  // also that of its symbol in theme_statements.c or access_themes.c
    unsigned features; // that it needs
    unsigned optional; // and those that some of its kernels have
    void (*adapt)(plan *kernel, random_state *random);
} theme;

// NULL if there is none of that name.
const theme *theme_named(const char *name);
const theme *theme_pick(random_state *random);
