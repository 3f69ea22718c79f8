"""A bar chart of ratios in SVG. The scale is logarithmic, so a loss is as long as the same win."""

import math
from html import escape

from .results import Table

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 190, 50, 60, 18
WIN, LOSS, INK, GRID = "#2b7bba", "#d1495b", "#222", "#ddd"


def text(x: float, y: float, anchor: str, content: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(content)}</text>'


def draw(table: Table, subject: str) -> str:
    ratios = table.ratios(subject)
    bars = sorted(ratios.items(), key=lambda bar: -bar[1])
    bars.append(("geometric mean", table.mean_ratio(subject) or 1.0))
    failed = [name for name in table.rows if name not in ratios]
    low = min(-1, *(math.floor(math.log2(ratio)) for _, ratio in bars))
    high = max(1, *(math.ceil(math.log2(ratio)) for _, ratio in bars))
    bottom = TOP + ROW * (len(bars) + len(failed))

    def position(ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + ROW}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 22, "middle", f"Speed of {subject} over the faster peer on each kernel"),
    ]
    for power in range(low, high + 1):
        x, colour = position(2.0**power), GRID if power else INK
        parts.append(f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x, TOP - 10, "middle", f"{2.0**power:g}x"))
    for index, (name, ratio) in enumerate(bars):
        y = TOP + ROW * index
        start, end = sorted((position(1), position(ratio)))
        parts.append(
            f'<rect x="{start:.1f}" y="{y + 2}" width="{end - start:.1f}" height="{ROW - 4}" '
            f'fill="{WIN if ratio >= 1 else LOSS}"/>'
        )
        parts.append(text(LEFT - 20, y + 13, "end", name))
        parts.append(text(end + 4, y + 13, "start", f"{ratio:.2f}"))
    for index, name in enumerate(failed, len(bars)):
        parts.append(text(LEFT - 20, TOP + ROW * index + 13, "end", f"{name} (failed)"))
    return "\n".join([*parts, "</svg>\n"])
