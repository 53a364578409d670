"""The reported probabilities: exact where a path gives them, otherwise counted in draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from whenabouts.engines.metric.posterior.averages import Averages
from whenabouts.engines.metric.posterior.exact import Paths
from whenabouts.engines.metric.posterior.factors import Factor
from whenabouts.engines.metric.posterior.frame import Frame
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.model.formulas import FALSE, TRUE, Bound, Formula, bounds_in, holds, substituted


@dataclass
class Chance:
    """Filled in as the draws come. `p` is None if it hangs on something unbounded."""

    p: float | None = None
    error: float = 0.0


class Chances:
    def __init__(self, frame: Frame, paths: Paths) -> None:
        self._frame, self._paths = frame, paths
        self._counted: list[tuple[Sequence[Chance], Callable[[Floats], Sequence[Any]]]] = []
        self._averages = Averages()
        self.gaps: list[tuple[int, int]] = []  # the differences of points on which they hang

    def of_formula(self, formula: Formula) -> Chance:
        """Bounds on what is unbounded may go either way; they must make no difference."""
        frame, formula = self._frame, self._frame.settled.simplified(formula)

        def assuming(truth: Formula, bound: Bound) -> Formula:
            return bound if frame.groups.holds(bound.a, bound.b) else truth

        least, most = (
            frame.floating(substituted(formula, partial(assuming, truth)), frame.blur)
            for truth in (FALSE, TRUE)
        )
        if (least, most) == (FALSE, TRUE):
            return Chance()
        if least == most:
            p = float(least == TRUE) if least in (TRUE, FALSE) else self._paths.chance(least)
            if p is not None:
                return Chance(min(p, 1.0))
        self.gaps += [b[:2] for b in bounds_in(formula) if frame.groups.holds(b.a, b.b)]

        def count(x: Floats) -> list[Any]:
            true = holds(least, x)
            return [true if least == most else np.where(true == holds(most, x), true, np.nan)]

        return self.counted(1, count)[0]

    def of_being_right(self, a: int, b: int, factor: Factor) -> Chance:
        """For a doubted measurement of `t[a] - t[b]`."""
        if not self._frame.groups.holds(a, b):
            return Chance()
        (later, _), (earlier, _) = factor.terms
        if (p := self._paths.mean(later, earlier, factor.law.chance_right)) is not None:
            return Chance(p)
        return self.counted(1, lambda x: [factor.law.chance_right(factor.value(x))])[0]

    def counted(self, number: int, count: Callable[[Floats], Sequence[Any]]) -> list[Chance]:
        chances = [Chance() for _ in range(number)]
        self._counted += [(chances, count)] if number else []
        return chances

    def __bool__(self) -> bool:
        """Whether any needs draws."""
        return bool(self._counted)

    def add(self, x: Floats) -> None:
        if self._counted:
            rows = (row for _, count in self._counted for row in count(x))
            means = [np.broadcast_to(row, x.shape[1:]).mean(axis=1) for row in rows]
            self._averages.add(np.array(means), x.shape[2])

    def update(self, independent: bool) -> float:
        """Fill in the estimates so far, and return the largest error."""
        if not self._counted:
            return 0.0
        errors = np.nan_to_num(self._averages.error(independent)).tolist()
        chances = (chance for chances, _ in self._counted for chance in chances)
        for chance, p, error in zip(chances, self._averages.mean.tolist(), errors, strict=True):
            chance.p, chance.error = (None, 0.0) if np.isnan(p) else (p, error)
        return max(errors)
