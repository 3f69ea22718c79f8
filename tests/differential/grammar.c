#include "differential/grammar.h"

#include "support/host.h"

#include <ctype.h>
#include <string.h>

static const symbol *find_symbol(byte_span name)
{
    const symbol *const lists[] = {expression_symbols, memory_symbols,      statement_symbols,
                                   sub_group_symbols,  tangle_symbols,      item_loop_symbols,
                                   theme_symbols,      access_theme_symbols};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const symbol *each = lists[i]; each->name; each++)
            if (span_equals(name, span_of_string(each->name)))
                return each;
    host_fail("the grammar has no symbol $%.*s", (int)name.size, name.data);
}

static const char *choose(generator *state, const symbol *wanted, uint64_t flags)
{
    const char *chosen = NULL;
    unsigned total = 0;
    for (const production *each = wanted->productions; each->weight; each++) {
        if (each->needs & ~flags)
            continue;
        total += each->weight;
        if (random_below(&state->random, total) < each->weight)
            chosen = each->template;
    }
    if (!chosen)
        host_fail("no production of $%s applies", wanted->name);
    return chosen;
}

static const char *expand_symbol(generator *state, scope where, const symbol *wanted)
{
    const char *template = wanted->enter ? wanted->enter(state, &where) : NULL;
    return grammar_expand(state, where, template ? template : choose(state, wanted, where.flags));
}

const char *grammar_expand(generator *state, scope where, const char *template)
{
    const char *remembered[10] = {0};
    byte_buffer text = {0};
    where.instance = ++state->instances;
    for (const char *next = template; *next;) {
        if (*next++ != '$') {
            bytes_append(&text, next - 1, 1);
        } else if (*next == '#') {
            bytes_printf(&text, "%u", where.instance);
            next++;
        } else if (isdigit((unsigned char)*next)) {
            bytes_printf(&text, "%s", remembered[*next++ - '0']);
        } else {
            byte_span name = {next, strspn(next, "abcdefghijklmnopqrstuvwxyz_")};
            const char *expanded = expand_symbol(state, where, find_symbol(name));
            bytes_printf(&text, "%s", expanded);
            next += name.size;
            // After whole lines, a space only ends the name.
            next += *next == ' ' && (!*expanded || expanded[strlen(expanded) - 1] == '\n');
            if (next[0] == '=' && isdigit((unsigned char)next[1])) {
                remembered[next[1] - '0'] = expanded;
                next += 2;
            }
        }
    }
    const char *result = arena_printf(state->memory, "%s", bytes_text(&text));
    bytes_free(&text);
    return result;
}
