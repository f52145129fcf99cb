"""The benchmark's figures and targets, as Markdown."""

import json
from collections import defaultdict
from statistics import median

SMALL, MEDIUM, LARGE = "600 x 800", "768 x 1024", "24 MP"
SEASONS = {"2,000 photos": 2000, "20,000 photos": 20000}
_STALL, _LONGEST_STALL = "Longest stall", 0.05
_TARGETS = {
    "Launch to a usable window": {SMALL: 0.8, LARGE: 0.8},
    "A photo on screen": {LARGE: 0.15},
    "An EXIF-rotated photo on screen": {LARGE: 0.15},
    "Next photo": {SMALL: 0.016, LARGE: 0.016},
    "5,000 files listed": {SMALL: 0.2},
    "`tryon --help`": {MEDIUM: 0.3},
    "`tryon run`, cold": {MEDIUM: 10, LARGE: 14},
    "`tryon run`, peak memory": {LARGE: 2.5e9},
    "`tryon batch --engine instant`, each picture": {MEDIUM: 0.4},
    "The same, when no photo is used twice": {MEDIUM: 0.4},
}


class Tables:
    def __init__(self):
        self._figures = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))

    def add(self, table, row, column, value, stall=None):
        """In seconds, or in bytes if the row speaks of memory. A cell shows the median of what it is given."""
        self._figures[table][row][column].append(value)
        if stall is not None:
            self._figures[table][row][_STALL] = [max([stall, *self._figures[table][row][_STALL]])]

    def read(self, table, column, path):
        for row, value, stall in json.loads(path.read_text(encoding="utf-8")):
            self.add(table, row, column, value, None if "labelme" in column else stall)

    def __str__(self):
        return "\n\n".join(f"### {title}\n\n{_table(rows)}" for title, rows in self._figures.items())


def _table(rows):
    columns = {column: None for cells in rows.values() for column in cells}
    columns = sorted(columns, key=lambda name: (name == _STALL, "labelme" in name, LARGE in name, MEDIUM in name))
    has_targets = bool(rows.keys() & _TARGETS.keys())
    lines = [["", *columns, *["Target"] * has_targets]]
    for row, cells in rows.items():
        targets = _TARGETS.get(row, {})
        limits = targets | {_STALL: _LONGEST_STALL}
        figures = (_cell(row, median(cells[name]), limits.get(name)) if name in cells else "" for name in columns)
        wanted = "; ".join(dict.fromkeys(_with_unit(row, target) for target in targets.values()))
        lines.append([row, *figures, *[wanted] * has_targets])
    head, *body = ("|" + "".join(f" {cell} |" if cell else " |" for cell in line) for line in lines)
    return "\n".join([head, "|" + "---|" * len(lines[0]), *body])


def _cell(row, value, limit):
    return f"**{_with_unit(row, value)}**" if limit and value > limit else _with_unit(row, value)


def _with_unit(row, value):
    if "memory" in row.lower():
        return f"{value / 1e9:.2g} GB"
    if value < 0.0995:
        return f"{1000 * value:.2g} ms"
    return f"{value:.2f} s" if value < 0.995 else f"{value:.1f} s"
