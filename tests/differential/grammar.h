// Expands templates of OpenCL C at random.
//
// In a template, `$name` expands a symbol, `$name=1` also remembers the text, `$1` repeats it, and
// `$#` is a number that no other template of the program has. A production applies only where the
// scope has every flag that it needs: that alone keeps barriers uniform and kernels free of races.
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "differential/plan.h"

#define PERMISSION(number) ((uint64_t)LAST_FEATURE << (number))

// A scope's flags are the kernel's features and these.
enum permission {
    VARYING = PERMISSION(1),   // the value may differ between the items of a group
    CONVERGED = PERMISSION(2), // every item of the group comes here, or none
    INSIDE = PERMISSION(3),    // the item is in the box, so it owns elements
    DEEPER = PERMISSION(4),    // an expression may have operands
    NESTING = PERMISSION(5),   // a statement may have a block
    IN_LOOP = PERMISSION(6),   // there is an `$enclosing` counter
    MAY_BREAK = PERMISSION(7), // or continue
    MAY_LEAVE = PERMISSION(8), // by `goto $exit`
    MAY_RETURN = PERMISSION(9),
    OWN_SLOT = PERMISSION(10),       // no other item touches tile[lid]
    TILE_READS = PERMISSION(11),     // nobody writes the tile
    TILE_ATOMICS = PERMISSION(12),   // the tile is only added to, atomically
    WORD_ELEMENT = PERMISSION(13),   // `$element` is a uint
    IN_KERNEL = PERMISSION(14),      // and not in the function that it calls
    CALLEE_MEETS = PERMISSION(15),   // that function has barriers
    CALLEE_ALONE = PERMISSION(16),   // it has none
    VECTOR_ELEMENT = PERMISSION(17), // `$element` has four components
    MAY_TANGLE = PERMISSION(18),     // tangles do not nest
    HAS_LABELS = PERMISSION(19),     // the tangle has
    ASSIGNS = PERMISSION(20),        // it changes variables, so that its blocks have phis
};

// The reducer may delete the text between these two.
#define UNIT_BEGIN "\001"
#define UNIT_END "\002"

enum {
    MAX_LOOP_DEPTH = 3
};

typedef struct scope {
    uint64_t flags;
    unsigned expression_depth, block_depth, loop_depth;
    unsigned instance;   // `$#` of the template being expanded
    unsigned exit_label; // the instance whose label `$exit` names
    const char *element; // a template for the array element being accessed
    const element_type *element_type;
} scope;

typedef struct tangle_state {
    unsigned name, steps_left, label_count, labels_placed;
} tangle_state;

typedef struct generator {
    arena *memory;
    const plan *kernel;
    random_state random;
    unsigned statements_left, instances;
    unsigned array_length;
    const char *combining_atomic; // the one operation on the second eight counters
    tangle_state tangle;
} generator;

typedef struct production {
    unsigned weight;
    uint64_t needs;
    const char *template;
} production;

typedef struct symbol {
    const char *name;
    const production *productions; // the last is empty
    // May change the scope. Returns a template to expand, or NULL to choose a production.
    const char *(*enter)(generator *state, scope *where);
} symbol;

#define ONE_OF(...) ((const production[]){__VA_ARGS__, {0}})

// Each list ends with an empty symbol.
extern const symbol expression_symbols[], memory_symbols[], statement_symbols[],
    sub_group_symbols[], tangle_symbols[], item_loop_symbols[], theme_symbols[],
    access_theme_symbols[];

// Where items part ways, they may no longer jump past what the whole group must reach.
void statements_diverge(scope *where);

const char *grammar_expand(generator *state, scope where, const char *template);
