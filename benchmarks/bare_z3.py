"""The peer for `alternatives.py`: verdicts on GQR files from z3 alone, with no conflicts.

Each endpoint comparison is one Boolean, and each label a short conjunction of clauses.
"""

import sys
from functools import cache
from itertools import combinations, permutations, product
from pathlib import Path

import z3

LABELS = {  # a.start, a.end, b.start, b.end
    "<": (0, 1, 2, 3), "m": (0, 1, 1, 2), "o": (0, 2, 1, 3), "fi": (0, 2, 1, 2), "di": (0, 3, 1, 2),
    "s": (0, 1, 0, 2), "=": (0, 1, 0, 1), "si": (0, 2, 0, 1), "d": (1, 2, 0, 3), "f": (1, 2, 0, 2),
    "oi": (1, 3, 0, 2), "mi": (1, 2, 0, 1), ">": (2, 3, 0, 1),
}  # fmt: skip


def short_clauses() -> dict[frozenset[str], str]:
    """The relations that each clause of up to four comparisons rules out."""
    literals = {}
    for pair in product((0, 1), (2, 3)):
        for x, y in permutations(pair):
            holds = frozenset(name for name, ends in LABELS.items() if ends[x] <= ends[y])
            literals[f"(<= {{{x}}} {{{y}}})"] = frozenset(LABELS) - holds
            literals[f"(not (<= {{{x}}} {{{y}}}))"] = holds
    clauses: dict[frozenset[str], str] = {}
    for size in range(1, 5):
        for chosen in combinations(literals, size):
            excluded = frozenset.intersection(*map(literals.get, chosen))
            clauses.setdefault(excluded, f"(assert (or {' '.join(chosen)}))")
    return clauses


CLAUSES = short_clauses()


@cache
def encoded(label: frozenset[str]) -> str:
    usable = [excluded for excluded in CLAUSES if not excluded & label]
    text, unwanted = "", set(LABELS) - label
    while unwanted:
        usable = [excluded for excluded in usable if excluded & unwanted]
        best = min(usable, key=lambda found: (CLAUSES[found].count("<="), -len(found & unwanted)))
        text, unwanted = text + CLAUSES[best], unwanted - best
    return text


def is_consistent(path: Path) -> bool:
    header, *lines = path.read_text().splitlines()
    text = [
        f"(declare-const s{i} Int)(declare-const e{i} Int)(assert (< s{i} e{i}))"
        for i in range(int(header.split()[0]) + 1)
    ]
    for a, b, _, *label, _ in (line.split() for line in lines if "(" in line):
        text.append(encoded(frozenset(label)).format(f"s{a}", f"e{a}", f"s{b}", f"e{b}"))
    solver = z3.SolverFor("QF_IDL")
    solver.from_string("".join(text))
    return solver.check() == z3.sat


if __name__ == "__main__":
    for file in sorted(Path(sys.argv[1]).glob("*.csp")):
        print(file.name, int(is_consistent(file)), sep=",")
