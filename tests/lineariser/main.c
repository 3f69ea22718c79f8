// Vectorises every small control-flow graph, and compares the result with an oracle.
// docs/testing.md says what each option covers.
#include "compiler/simd/simd.h"
#include "lineariser/interpreter.h"
#include "lineariser/oracle.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <llvm-c/Analysis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: weft-all-graphs [OPTION]...\n"
    "  --blocks N      graphs of up to so many blocks, at most 7 (default 5)\n"
    "  --acyclic       only graphs without loops\n"
    "  --every-effect  every mix of effects, and not one drawn for each mix of branches\n"
    "  --every-order   both orders of each branch's sides, and not one drawn for each graph\n"
    "  --seed N        draw other effects, layouts and inputs\n"
    "  --graph N       only the graph that a failure names, and print the IR of its failures";

enum {
    MAX_REPORTS = 10
};

static struct {
    unsigned blocks;
    uint64_t seed, graph;
    int acyclic, every_effect, every_order;
} options = {.blocks = 5};

static struct {
    uint64_t graphs, cases, runs, failures;
} totals;

static target cpu;

typedef struct arrangement {
    simd_layout layout;
    unsigned item_count;
} arrangement;

// Four lanes, the same under a mask, two vectors, two rows, and four scalar copies.
static const arrangement arrangements[] = {
    {{4, 1, 1}, 4}, {{4, 1, 1}, 4}, {{4, 1, 1}, 4}, {{4, 1, 1}, 4}, {{4, 1, 1}, 3},
    {{4, 1, 1}, 3}, {{2, 2, 1}, 4}, {{2, 1, 2}, 4}, {{1, 2, 2}, 4},
};

typedef struct trial {
    ir_unit ir;
    oracle judge;
    scalar_function scalar;
    const cfg *analysed;
    random_state random;
    inputs given;
    mix kinds;
    arrangement items;
} trial;

static bool is_shared(const mix *kinds, unsigned row)
{
    if (row >= ROW_MARKS)
        return kinds->effects[row - ROW_MARKS] == EFFECT_UNIFORM_STORE;
    return row >= ROW_SCRIPTS && !set_has(kinds->divergent, row - ROW_SCRIPTS);
}

// The new function has the scalar one's parameters for each of two rows of items.
static LLVMValueRef vectorise(trial *run, uint32_t *addresses)
{
    ir_unit *ir = &run->ir;
    LLVMTypeRef types[2 * ROW_COUNT];
    shape seeds[ROW_COUNT];
    for (unsigned row = 0; row < ROW_COUNT; row++) {
        bool own = !is_shared(&run->kinds, row);
        seeds[row] = shape_strided(own * sizeof(uint32_t), own && run->items.layout.rows > 1);
        types[row] = types[ROW_COUNT + row] = LLVMTypeOf(LLVMGetParam(run->scalar.llvm, row));
        addresses[row] = row * ITEM_COUNT * sizeof(uint32_t);
        addresses[ROW_COUNT + row] = addresses[row] + seeds[row].stride * ITEM_COUNT / 2;
    }
    const shapes *known = shapes_analyse(ir, run->analysed, seeds, true);

    LLVMValueRef parameters[2 * ROW_COUNT];
    LLVMValueRef function = ir_begin_function(ir, "vector", ir->none, types, 2 * ROW_COUNT);
    LLVMGetParams(function, parameters);
    simd_emit(&(simd_unit){.ir = ir, .small_objects = true}, known, run->items.layout,
              (LLVMValueRef *[]){parameters, parameters + ROW_COUNT},
              run->items.item_count < ITEM_COUNT ? ir_integer(ir->i32, run->items.item_count)
                                                 : NULL);
    LLVMBuildRetVoid(ir->builder);
    return function;
}

static void report(const trial *run, const char *fault, const input *given)
{
    static const char *const effect_names[] = {"", " varying store,", " uniform store,"};
    const graph *flow = run->judge.flow;
    simd_layout layout = run->items.layout;
    if (++totals.failures > MAX_REPORTS)
        return;
    printf("FAILED: graph %" PRIu64 ", %u items in %u rows of %u vectors of %u: %s\n",
           totals.graphs, run->items.item_count, layout.rows, layout.columns, layout.width, fault);
    for (unsigned b = 0; b < flow->count; b++) {
        const graph_block *block = &flow->blocks[b];
        printf("  b%u:%s", b, effect_names[run->kinds.effects[b]]);
        if (block->successor_count == 0)
            printf(" return");
        else if (block->successor_count == 1)
            printf(" to b%u", block->successors[0]);
        else
            printf(" %s to b%u or b%u", set_has(run->kinds.divergent, b) ? "divergent" : "uniform",
                   block->successors[0], block->successors[1]);
        for (unsigned item = 0; given && block->successor_count == 2 && item < ITEM_COUNT; item++)
            printf("%s %u%u",
                   item ? "" : "; each item's sides in two trips:", given->items[item] >> 2 * b & 1,
                   given->items[item] >> (2 * b + 1) & 1);
        putchar('\n');
    }
    fflush(stdout);
    if (options.graph)
        LLVMDumpModule(run->ir.module);
}

static void try_inputs(const trial *run, const program *code)
{
    VECTOR_EACH (given, &run->given) {
        memory_image memory, expected;
        oracle_predict(&run->judge, &run->kinds, given, run->items.item_count, &memory, &expected);
        const char *fault = interpreter_run(code, &memory);
        totals.runs++;
        if (fault || memcmp(&memory, &expected, sizeof memory) != 0) {
            report(run, fault ? fault : "wrong result", given);
            return;
        }
    }
}

static void check_case(trial *run)
{
    arena memory = {0}, *outer = run->ir.memory;
    uint32_t addresses[2 * ROW_COUNT];
    run->ir.memory = &memory;
    run->items = RANDOM_ITEM(&run->random, arrangements);
    function_set_effects(&run->ir, &run->scalar, run->judge.flow, &run->kinds);
    LLVMValueRef function = vectorise(run, addresses);
    if (LLVMVerifyFunction(function, LLVMReturnStatusAction))
        report(run, "invalid IR", NULL);
    else
        try_inputs(run, interpreter_load(&run->ir, function, addresses));
    totals.cases++;
    LLVMDeleteFunction(function);
    run->ir.memory = outer;
    arena_free(&memory);
}

// Chooses the effects from block `b` on. Those of the entry and the return would change nothing.
static void check_effects(trial *run, unsigned b)
{
    const graph *flow = run->judge.flow;
    if (b == flow->count) {
        check_case(run);
    } else if (b == 0 || flow->blocks[b].successor_count == 0) {
        check_effects(run, b + 1);
    } else if (options.every_effect) {
        for (effect each = 0; each < EFFECT_COUNT; each++) {
            run->kinds.effects[b] = each;
            check_effects(run, b + 1);
        }
    } else {
        static const effect mostly_cheap[] = {EFFECT_NONE, EFFECT_NONE, EFFECT_NONE,
                                              EFFECT_VARYING_STORE, EFFECT_UNIFORM_STORE};
        run->kinds.effects[b] = RANDOM_ITEM(&run->random, mostly_cheap);
        check_effects(run, b + 1);
    }
}

static void check_graph(const graph *flow)
{
    for (unsigned b = 0; options.acyclic && b < flow->count; b++)
        if (flow->blocks[b].loop)
            return;
    if (++totals.graphs != options.graph && options.graph)
        return;
    arena memory = {0};
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, !options.graph);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("graph", context);
    target_adopt_module(&cpu, module);
    trial run = {.judge = oracle_create(&memory, flow),
                 .random = random_stream(totals.graphs + (options.seed << 32), 0)};
    ir_open(&run.ir, &memory, &cpu, module);
    run.scalar = function_build(&run.ir, flow);
    run.analysed = cfg_build(&run.ir, run.scalar.llvm);

    block_set branches = graph_blocks_with(flow, 2);
    do {
        run.given = oracle_inputs(&memory, &run.judge, run.kinds.divergent, &run.random);
        check_effects(&run, 0);
    } while ((run.kinds.divergent = (run.kinds.divergent - branches) & branches));

    ir_close(&run.ir);
    LLVMContextDispose(context);
    arena_free(&memory);
}

static void parse_options(int argc, char **argv)
{
    const struct option table[] = {
        {"blocks", required_argument, NULL, 'b'},
        {"seed", required_argument, NULL, 's'},
        {"graph", required_argument, NULL, 'g'},
        {"acyclic", no_argument, &options.acyclic, true},
        {"every-effect", no_argument, &options.every_effect, true},
        {"every-order", no_argument, &options.every_order, true},
        {0},
    };
    for (int key; (key = getopt_long(argc, argv, "", table, NULL)) != -1;) {
        if (key == 'b')
            options.blocks = strtoul(optarg, NULL, 10);
        else if (key == 's')
            options.seed = strtoull(optarg, NULL, 10);
        else if (key == 'g')
            options.graph = strtoull(optarg, NULL, 10);
        else if (key != 0)
            errx(2, "%s", usage);
    }
    if (optind < argc || options.blocks < 1 || options.blocks > MAX_BLOCKS)
        errx(2, "%s", usage);
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    // Nothing runs on this CPU. Its masked accesses are the plainest.
    if (!target_open(&cpu, "avx512", false))
        errx(2, "LLVM has no x86 target");
    for (unsigned count = 1; count <= options.blocks; count++) {
        graph_enumerate(count, options.every_order, check_graph);
        printf("up to %u blocks: %" PRIu64 " graphs, %" PRIu64 " cases, %" PRIu64 " runs, %" PRIu64
               " cases failed\n",
               count, totals.graphs, totals.cases, totals.runs, totals.failures);
        fflush(stdout);
    }
    target_close(&cpu);
    return totals.failures != 0 || totals.cases == 0;
}
