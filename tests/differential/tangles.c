// Tangles: stretches that are nearly all control flow, with labels of their own to jump to.
//
// The other statements give graphs that are well nested, of blocks too long to run without a test.
// Here a block holds an operation or two, and tests of the same few arguments recur, so that LLVM
// threads them into graphs that no source spells out. A jump backwards uses up `fuel`, so it ends.
#include "differential/grammar.h"

enum {
    MAX_TANGLE_DEPTH = 3,
    LEAF_DEPTH = 2, // of an expression, at which it has no operands
};

static const char *tangle(generator *state, scope *where)
{
    static const unsigned label_counts[] = {0, 0, 0, 1, 1, 2, 2, 3, 4};
    statements_diverge(where);
    where->flags &= ~MAY_TANGLE;
    where->block_depth = 0;
    state->tangle = (tangle_state){.name = where->instance,
                                   .label_count = RANDOM_ITEM(&state->random, label_counts),
                                   .steps_left = 2 + random_below(&state->random, 10)};
    where->flags |= state->tangle.label_count ? HAS_LABELS : 0;
    where->flags |= random_percent(&state->random, 60) ? ASSIGNS : 0;
    const char *text = "";
    while (state->tangle.steps_left)
        text = arena_printf(state->memory, "%s%s", text, grammar_expand(state, *where, "$step"));
    while (state->tangle.labels_placed < state->tangle.label_count)
        text = arena_printf(state->memory, "%s%s", text, grammar_expand(state, *where, "$label"));
    return text;
}

static const char *label(generator *state, scope *where)
{
    (void)where;
    return arena_printf(state->memory, "label%u_%u:;\n", state->tangle.name,
                        state->tangle.labels_placed++);
}

static const char *step(generator *state, scope *where)
{
    tangle_state *own = &state->tangle;
    bool has_label =
        random_below(&state->random, own->steps_left + 1) < own->label_count - own->labels_placed;
    own->steps_left -= own->steps_left > 0;
    bool nests = own->steps_left > 0 && where->block_depth < MAX_TANGLE_DEPTH &&
                 where->loop_depth < MAX_LOOP_DEPTH;
    where->flags = nests ? where->flags | NESTING : where->flags & ~NESTING;
    where->expression_depth = LEAF_DEPTH;
    return has_label ? "$label" UNIT_BEGIN "$any_step" UNIT_END : UNIT_BEGIN "$any_step" UNIT_END;
}

static const char *enter_steps(generator *state, scope *where)
{
    (void)state;
    where->block_depth++;
    return NULL;
}

static const char *repeated_steps(generator *state, scope *where)
{
    (void)state;
    where->loop_depth++;
    where->flags |= IN_LOOP | MAY_BREAK;
    return "$steps";
}

static const char *jump(generator *state, scope *where)
{
    static const char *const forwards[] = {"if ($fork)\n    ", "if ($fork)\n    ", ""};
    static const char *const anywhere[] = {"if ($fork && fuel-- > 0)\n    ",
                                           "if ($fork && fuel-- > 0)\n    ",
                                           "if (--fuel > 0 && $fork)\n    "};
    unsigned target = random_below(&state->random, state->tangle.label_count);
    const char *test = target < state->tangle.labels_placed ? RANDOM_ITEM(&state->random, anywhere)
                       : where->block_depth                 ? RANDOM_ITEM(&state->random, forwards)
                                                            : forwards[0];
    return arena_printf(state->memory, "%sgoto label%u_%u;\n", test, state->tangle.name, target);
}

// clang-format off
static const production steps[] = {
    {30, 0, "$action"},
    {26, NESTING, "if ($fork) {\n$steps}\n"},
    {8, NESTING, "if ($fork) {\n$steps} else {\n$steps}\n"},
    {8, NESTING, "if ($mode_test) {\n$steps}\nif ($mode_test) {\n$steps}\n"},
    {14, NESTING, "if (mode == $mode_value=1 || mode == 3) {\nif (mode == $1 $junction $item_test) {\n"
                 "$steps}\n$action}\n"},
    {6, NESTING, "switch (mode) {\ncase 1:\n$steps$maybe_break case 2:\n$steps$maybe_default}\n"},
    {2, NESTING, "switch ($variable >> $small & 3) {\ncase 3:\n$steps$maybe_break case 2:\n$steps"
                 "$maybe_default}\n"},
    {4, NESTING, "for ($counter=1 = 0; $1 < $few_trips; $1++) {\n$repeated_steps}\n"},
    {2, NESTING, "$counter=1 = 0;\ndo {\n$repeated_steps} while ($fork && ++$1 < 3);\n"},
    {8, MAY_RETURN, "if ($item_test)\n    $return"},
    {2, MAY_RETURN, "if ($fork)\n    $return"},
    {6, MAY_BREAK, "if ($fork)\n    break;\n"},
    {4, MAY_BREAK, "if ($fork)\n    continue;\n"},
    {36, HAS_LABELS, "$jump"},
    {0},
};

// `state` is uniform until divergent ways have met.
static const production actions[] = {
    {6, ASSIGNS, "v0 = v0 * 3 + $small;\n"},
    {3, ASSIGNS, "v1 $assign v0;\n"},
    {2, ASSIGNS, "v0 += state;\n"},
    {1, ASSIGNS, "v0 /= 3;\n"},
    {3, ASSIGNS, "state = $small;\n"},
    {2, ASSIGNS, "state = state * 5 + mode;\n"},
    {12, 0, "$store"},
    {1, ASSIGNS, "v1 += $load_in;\n"},
    {4, ASSIGNS | FLOATS, "f0 = 2.5f * f0 + f1;\n"},
    {3, ATOMICS, "$atomic"},
    {3, ARRAYS, "$array_store"},
    {8, UNALIGNED, "$unaligned_store"},
    {3, OWN_SLOT, "tile[lid] += v0;\n"},
    {0},
};

static const production forks[] = {
    {8, 0, "$mode_test"},
    {7, 0, "$item_test"},
    {4, 0, "($mode_test || $item_test)"},
    {3, 0, "($mode_test && $item_test)"},
    {1, 0, "($item_test || $mode_test)"},
    {1, 0, "($item_test && $mode_test)"},
    {1, 0, "($item_test || $item_test)"},
    {1, 0, "(state & $small)"},
    {0},
};

static const production mode_tests[] = {
    {8, 0, "(mode == $mode_value)"},
    {6, 0, "(mode == 1 || mode == 2)"},
    {2, 0, "(mode == $mode_value || mode == 3)"},
    {2, 0, "(mode != $mode_value)"},
    {1, 0, "(mode > $mode_value)"},
    {1, 0, "(mode & $mode_value)"},
    {2, 0, "(kind == $bit)"},
    {1, 0, "(mode == $mode_value || kind == 2)"},
    {1, 0, "(mode != $mode_value && kind > $bit)"},
    {0},
};

// Many are false, or true, for a whole vector at a time.
static const production item_tests[] = {
    {4, 0, "(v0 >> $small & 1)"},
    {3, 0, "((int)v0 < 0)"},
    {3, 0, "((v0 & 0x1f0) == 0x30)"},
    {1, 0, "((v0 & 0x1f0) != 0x30)"},
    {2, 0, "(v1 & 32)"},
    {2, 0, "(x & 64)"},
    {1, 0, "$guard"},
    {0},
};

const symbol tangle_symbols[] = {
    {"tangle", NULL, tangle},
    {"step", NULL, step},
    {"any_step", steps, NULL},
    {"steps", ONE_OF({4, 0, "$step"}, {3, 0, "$step$step"}, {2, 0, "$step$action"}), enter_steps},
    {"repeated_steps", NULL, repeated_steps},
    {"label", NULL, label},
    {"jump", NULL, jump},
    {"action", actions, NULL},
    {"fork", forks, NULL},
    {"mode_test", mode_tests, NULL},
    {"item_test", item_tests, NULL},
    {"mode_value", ONE_OF({1, 0, "0"}, {3, 0, "1"}, {3, 0, "2"}), NULL},
    {"junction", ONE_OF({2, 0, "||"}, {1, 0, "&&"}), NULL},
    {"maybe_break", ONE_OF({2, 0, ""}, {1, 0, "break;\n"}), NULL},
    {"maybe_default", ONE_OF({2, 0, ""}, {1, 0, "$maybe_break default:\n$steps"}), NULL},
    {"few_trips", ONE_OF({2, 0, "(int)(v0 & 3)"}, {2, 0, "mode"}, {1, 0, "kind + 1"}), NULL},
    {0},
};
// clang-format on
