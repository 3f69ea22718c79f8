"""Other ways to write each of Weft's own kernels, which keep its meaning."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1]
ORIGINAL = "original"
BY_DIMENSION = ("global_id", "local_id", "group_id", "global_size", "local_size", "num_groups")
COUNTED_LOOP = r"for \(int (\w+) = 0; \1 < (\w+); \1\+\+\)"


@dataclass
class Rewrite:
    name: str
    source: str
    launch: str = ""
    """A value of BENCH_LAUNCH."""

    def settings(self, folder: Path) -> dict[str, str]:
        """Saves the source there, and returns the variables that make weft-bench run it."""
        path = folder / f"{self.name}.cl"
        path.write_text(self.source)
        return {"BENCH_SOURCE": str(path), "BENCH_LAUNCH": self.launch}


# Each of these returns the source unchanged if it does not apply.


def exchanged(source: str) -> str:
    last = 2 if "_id(2)" in source else 1 if "_id(1)" in source else 0
    call = rf"get_({'|'.join(BY_DIMENSION)})\((\d)\)"
    return re.sub(call, lambda match: f"get_{match[1]}({last - int(match[2])})", source)


def flattened(source: str) -> str:
    if "_id(1)" not in source or "get_local_id" in source:
        return source
    rows = "flat / SIZE_0 % SIZE_1" if "_id(2)" in source else "flat / SIZE_0"
    ids = ["flat % SIZE_0", rows, "flat / (SIZE_0 * SIZE_1)"]
    source = re.sub(r"get_global_id\((\d)\)", lambda match: f"({ids[int(match[1])]})", source)
    return re.sub(r"(__kernel[^{]*\{)", r"\1\n    int flat = get_global_id(0);", source)


def from_groups(source: str) -> str:
    rebuilt = r"(get_group_id(\1) * get_local_size(\1) + get_local_id(\1))"
    return re.sub(r"get_global_id\((\d)\)", rebuilt, source)


def ids_of_type(kind: str) -> Callable[[str], str]:
    def rewrite(source: str) -> str:
        if kind != "long" and re.search(r"for \(int \w+ = [xy] - ", source):
            return source  # it counts from below zero
        changed = re.sub(r"\bint (\w+ = get_(global|local)_id)", rf"{kind} \1", source)
        return source if changed == source else changed.replace("clamp(", "clamp((int)")

    return rewrite


def counters_of_type(kind: str) -> Callable[[str], str]:
    return lambda source: re.sub(r"for \(int (\w+ = 0;)", rf"for ({kind} \1", source)


def unequal(source: str) -> str:
    return re.sub(COUNTED_LOOP, r"for (int \1 = 0; \1 != \2; ++\1)", source)


def mad24(source: str) -> str:
    return re.sub(r"\[(\w+) \* (\w+) \+ (\w+)\]", r"[mad24(\1, \2, \3)]", source)


def helper(source: str) -> str:
    match = re.search(r"__kernel void (\w+)\(([^)]*)\)", source)
    if not match or re.search(r"^ +__local \w+ \w+\[", source, re.MULTILINE):
        return source  # only a kernel may declare local variables
    arguments = ", ".join(re.findall(r"(\w+)(?:,|$)", match[2]))
    body = source.replace(match[0], f"__attribute__((noinline)) void work({match[2]})")
    return f"{body}\n{match[0]}\n{{\n    work({arguments});\n}}\n"


MECHANICAL = {
    "exchanged": exchanged,
    "flattened": flattened,
    "from_groups": from_groups,
    "uint_ids": ids_of_type("uint"),
    "long_ids": ids_of_type("long"),
    "size_t_ids": ids_of_type("size_t"),
    "uint_counters": counters_of_type("uint"),
    "long_counters": counters_of_type("long"),
    "unequal": unequal,
    "mad24": mad24,
    "helper": helper,
}


def edited(source: str, edits: list[list[str]]) -> str:
    for old, new in edits:
        if old not in source:
            raise SystemExit(f"rewrites.toml: the kernel has no {old!r}")
        source = source.replace(old, new, 1)
    return source


def rewrites_of(kernel: str) -> Iterator[Rewrite]:
    """The original comes first."""
    source = (FOLDER / "kernels" / f"{kernel}.cl").read_text()
    yield Rewrite(ORIGINAL, source)
    yield Rewrite("svm", source, "svm")
    for name, rewrite in MECHANICAL.items():
        if (changed := rewrite(source)) != source:
            yield Rewrite(name, changed, name if rewrite in (exchanged, flattened) else "")
    by_hand = tomllib.loads((FOLDER / "rewrites.toml").read_text())
    for name, table in by_hand.get(kernel, {}).items():
        yield Rewrite(name, edited(source, table["edits"]), table.get("launch", ""))
