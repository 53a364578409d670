"""The one place that talks to z3. Problems go in as SMT-LIB text: its objects are slow."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from itertools import count
from typing import Any

import z3

from whenabouts.engines.options import Options
from whenabouts.engines.search.effort import NO_LIMIT, OutOfEffort
from whenabouts.errors import Undecided
from whenabouts.model.formulas import AllOf, Bound, Formula
from whenabouts.model.network import GIVEN, Choice
from whenabouts.model.values import Exact

DENSE_POINTS = 400  # up to here z3 keeps all distances, which prunes far better
DEAD_ENDS_A_CORE = 10
_STANDING = re.compile(r"define-fun s(\d+) \(\) Bool\s+true")
_VALUE = re.compile(r"define-fun t(\d+) \(\) \w+\s+(\(- )?(?:\(/ )?(\d+)(?:\.0)?(?: (\d+))?")


def satisfiable(rules: Iterable[Choice], options: Options) -> bool:
    """One verdict. z3 is several times faster when it knows that no other will be asked for."""
    writer = _Writer()
    claims = "".join([f"(assert {writer.text(rule.formula)})" for rule in rules])
    logic, sort = ("QF_RDL", "Real") if writer.has_numbers else ("QF_IDL", "Int")
    solver = z3.SolverFor(logic, ctx=z3.Context())
    solver.from_string(writer.declarations(sort) + claims)
    return _check(solver, [], options)


class Prover:
    """Many verdicts on one set of rules, each using what was learned in the others."""

    def __init__(self, rules: Iterable[Choice], options: Options) -> None:
        self.options = options
        self.dead_ends = 0
        self._writer = _Writer()
        self._switches: dict[int, Any] = {}
        self._spare = count(GIVEN - 1, -1)
        claims = "".join(map(self._writer.assertion, rules))
        self.statements = frozenset(self._writer.statements)
        # A context of its own makes the search independent of what the process did before.
        self._solver = z3.SimpleSolver(ctx=z3.Context())
        theory = 3 if len(self._writer.points) <= DENSE_POINTS else 1
        self._solver.set("auto_config", False, "relevancy", 0, "arith.solver", theory)
        self._send(claims)

    def switched(self, formula: Formula) -> int:
        """A new statement number, under which the formula can be supposed."""
        return self._switch(self._writer.text(formula))

    def rationed(self, weights: Mapping[int, int], most: int) -> int:
        """A new statement number, which says that those left out weigh at most so much."""
        left_out = " ".join(f"(not s{statement})" for statement in weights)
        return self._switch(f"((_ pble {most} {' '.join(map(str, weights.values()))}) {left_out})")

    def settle(self, statements: Iterable[int], stand: bool) -> None:
        """From now on these statements always stand, or never do."""
        form = "(assert s{})" if stand else "(assert (not s{}))"
        self._send("".join(map(form.format, statements)))

    def allows(self, statements: Sequence[int] = (), dead_ends: int = NO_LIMIT) -> bool:
        """Whether these statements can stand together. `dead_ends` caps the total so far."""
        for number in statements:
            if number not in self._switches:
                self._switches[number] = z3.Bool(f"s{number}", self._solver.ctx)
        self._solver.set("max_conflicts", max(1, min(dead_ends - self.dead_ends, NO_LIMIT)))
        try:
            return _check(self._solver, [self._switches[s].ast for s in statements], self.options)
        finally:
            self.dead_ends = getattr(self._solver.statistics(), "conflicts", 0)

    def core(self) -> set[int]:
        """After a refusal: the supposed statements that it rested on."""
        return set(map(int, re.findall(r"s(-?\d+)", self._solver.unsat_core().sexpr())))

    def separate_cores(self, dropped: Set[int], dead_ends: int = NO_LIMIT) -> list[tuple[int, ...]]:
        """Contradictory sets among the other statements, not minimal, until the rest can stand."""
        standing, cores = sorted(self.statements - dropped), list[tuple[int, ...]]()
        while standing and not self.allows(standing, dead_ends + DEAD_ENDS_A_CORE * len(cores)):
            cores.append(tuple(sorted(core := self.core())))
            standing = [statement for statement in standing if statement not in core]
        return cores

    def standing(self) -> set[int]:
        """After a success: the statements that were made to hold."""
        return set(map(int, _STANDING.findall(self._solver.model().sexpr())))

    def times(self) -> dict[int, Exact]:
        """After a success: a time for each point that is mentioned."""
        times: dict[int, Exact] = dict.fromkeys(self._writer.points, 0)
        for point, minus, top, bottom in _VALUE.findall(self._solver.model().sexpr()):
            size = Fraction(int(top), int(bottom)) if bottom else int(top)
            times[int(point)] = -size if minus else size
        return times

    def _switch(self, claim: str) -> int:
        number = next(self._spare)
        self._writer.statements.setdefault(number)
        self._send(f"(assert (=> s{number} {claim}))")
        return number

    def _send(self, claims: str) -> None:
        self._solver.from_string(self._writer.declarations("Real") + claims)


def _check(solver: Any, supposed: list[Any], options: Options) -> bool:
    options.check_time()
    if (left := options.seconds_left()) is not None:
        solver.set("timeout", max(1, math.ceil(min(1000 * left + 1, NO_LIMIT))))
    array = (z3.Ast * len(supposed))(*supposed)
    verdict = z3.Z3_solver_check_assumptions(solver.ctx.ref(), solver.solver, len(array), array)
    if verdict != z3.Z3_L_UNDEF:
        return verdict == z3.Z3_L_TRUE
    options.check_time()
    reason = solver.reason_unknown()
    if "conflicts" in reason:
        raise OutOfEffort(reason)
    if "cancel" in reason or "interrupt" in reason:  # z3 takes Ctrl-C for itself while it runs
        raise KeyboardInterrupt
    raise Undecided(f"The search gave up ({reason}). Split the model into smaller parts.")


class _Writer:
    """Formulas as text, remembering which names are still to be declared."""

    def __init__(self) -> None:
        self.points: dict[int, None] = {}
        self.statements: dict[int, None] = {}
        self.has_numbers = False
        self._declared = (0, 0)

    def declarations(self, sort: str) -> str:
        points, statements = self._declared
        self._declared = (len(self.points), len(self.statements))
        times = [f"(declare-const t{point} {sort})" for point in list(self.points)[points:]]
        switches = [f"(declare-const s{s} Bool)" for s in list(self.statements)[statements:]]
        return "".join(times + switches)

    def assertion(self, rule: Choice) -> str:
        self.statements.update(dict.fromkeys(rule.statements))
        unless = "".join([f"(not s{statement}) " for statement in rule.statements])
        return f"(assert (or {unless}{self.text(rule.formula)}))"

    def text(self, formula: Formula) -> str:
        if not isinstance(formula, Bound):
            join, empty = ("and", "true") if isinstance(formula, AllOf) else ("or", "false")
            parts = " ".join(map(self.text, formula.parts))
            return f"({join} {parts})" if parts else empty
        a, b, limit, strict = formula
        if strict:  # so that a bound and its opposite are one Boolean
            return f"(not {self.text(Bound(b, a, -limit))})"
        self.points[a] = self.points[b] = None
        if not limit:
            return f"(<= t{a} t{b})"
        self.has_numbers = True
        size = f"(/ {abs(limit.numerator)} {limit.denominator})"
        return f"(<= (- t{a} t{b}) {size if limit > 0 else f'(- {size})'})"
