#!/usr/bin/env python3
"""Full code tests an index once, before its loop. It must report just what the reference executor
does, which tests every access: `loops.py HOST [FIRST_SEED [COUNT]]`."""

import os
import random
import re
import subprocess
import sys
import tempfile

KERNELS = 6  # in each program
LIMITS = {"int": 2**31, "uint": 2**32, "long": 2**63, "ulong": 2**64}


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arguments = []

    def number(self, value, kind="int"):
        """A constant, or an argument that hides it from the compiler."""
        if self.random.random() < 0.3 or not -(2**31) <= value < 2**31:
            return f"({kind}){value}{'ul' if value >= 2**63 else 'l'}"
        self.arguments.append(value)
        return f"({kind})p{len(self.arguments) - 1}"

    def loop(self, name):
        """Returns the loop's head, and an int that moves with its counter."""
        choice = self.random.choice
        kind, size, trips = choice(list(LIMITS)), choice([1, 1, 2, 3]), choice([0, 1, 2, 5, 9])
        origin = choice([40, 40, 40, 2**31 - 90, LIMITS[kind] - 90])
        sign, test = choice([(1, "<"), (1, "<="), (1, "!="), (-1, ">"), (-1, ">="), (-1, "!=")])
        end = origin + sign * (trips * size - (test != "!=" and choice([0, 1])))
        first = self.number(origin, kind) + choice(
            ["", "", f" + {sign} * (i % 2)"] * (test != "!=") or [""]
        )
        head = f"for ({kind} {name} = {first}; {name} {test} {self.number(end, kind)}; "
        head += f"{name} {'+' if sign > 0 else '-'}= {self.number(size, kind)})"
        return head, f"(int)({name} - {self.number(origin, kind)})"

    def index(self, counters):
        choice = self.random.choice
        terms = [self.number(choice([0, 30, 60, 100])), choice(["i", "2 * i", "63 - i", "0"])]
        for counter in counters:
            limit = self.number(choice([3, 15, 31]))
            value = choice(
                [counter] * 4
                + [f"clamp({counter} + i, -1, {limit})", f"(({counter} + i) & {limit})"]
            )
            terms.append(f"{value} * {self.number(choice([1, 1, -1, 2, -3, 7, 0]))}")
        return f"({choice(list(LIMITS))})({' + '.join(terms)})"

    def kernel(self, name):
        self.arguments = []
        loops = [self.loop(counter) for counter in "jk"[: self.random.choice([1, 2])]]
        index = self.index([counter for _, counter in loops])
        reads = [f"sum += in[{index} + {self.random.randint(-2, 2)}];" for _ in range(2)]
        parameters = "".join(f", int p{n}" for n in range(len(self.arguments)))
        head = f"kernel void {name}(global int *out, global const int *in{parameters}) {{"
        body = ["int i = get_global_id(0), sum = 0;", *(x for x, _ in loops), "{", *reads, "}"]
        values = " ".join(f"int:{value % 2**32}" for value in self.arguments)
        script = f"buffer {name}_in {4 * self.random.randint(100, 260)} ints\n"
        script += f"launch {name} 64 32 out {name}_in {values}\nfinish\n"
        return "\n".join([head, *body, "out[i] = sum; }\n"]), script


def reports(host, source, script, **settings):
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(source)
        file.flush()
        environment = os.environ | {"WEFT_CHECK": "1"} | settings
        result = subprocess.run(
            [host, file.name, "-w"], input=script, env=environment, capture_output=True, text=True
        )
    assert result.returncode in (0, 1), result
    return sorted(re.split(r"(?m)^(?=weft: )", result.stderr)[1:])


def main(host, first=1, count=15):
    faulty, seeds = 0, range(int(first), int(first) + int(count))
    for seed in seeds:
        writer = Writer(seed)
        sources, scripts = zip(*(writer.kernel(f"k{n}") for n in range(KERNELS)), strict=True)
        source, script = "".join(sources), "buffer out 256\n" + "".join(scripts)
        expected = reports(host, source, script, WEFT_EXECUTOR="reference")
        found = reports(host, source, script, WEFT_CODE="full")
        if found != expected:
            differing = "".join(sorted(set(found) ^ set(expected)))
            sys.exit(f"seed {seed}:\n{source}\n{script}\nOnly one of the two has:\n{differing}")
        faulty += len({re.search(r"kernel (\w+)", report)[1] for report in found})
    print(f"{faulty} of {KERNELS * len(seeds)} kernels have faults")
    assert 0 < faulty < KERNELS * len(seeds)


if __name__ == "__main__":
    main(*sys.argv[1:])
