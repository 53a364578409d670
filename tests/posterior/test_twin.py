"""Random mixed models against importance sampling, and calibration against simulated truths."""

import functools

import numpy as np
import pytest
from twins.importance import MixedModel

from whenabouts.model.relations import NAMES, relation_between

mixed_model = functools.cache(MixedModel)


def check_against_twin(solution, twin, error):
    slack = 4.5 * np.hypot(error, 0.5 / twin.effective**0.5)
    assert solution.status == "consistent"
    for name, values in twin.times.items():
        mean = twin.mean(values)
        sd, found = twin.mean((values - mean) ** 2) ** 0.5, solution.times[name]
        assert found.mean == pytest.approx(mean, abs=2 * slack * sd), name
        assert found.sd == pytest.approx(sd, rel=3 * slack), name
        assert twin.mean(values < found.median) == pytest.approx(0.5, abs=slack), name
    assert solution.answers[0].p == pytest.approx(twin.mean(twin.asked), abs=slack)
    expected = [twin.mean(right) for right in twin.doubted]
    assert [found.p for found in solution.doubted] == pytest.approx(expected, abs=slack)
    times = twin.times
    for name in times.keys() - {"e.start", "e.end"}:
        drawn = relation_between(times[name], times[name], times["e.start"], times["e.end"])
        for index in range(len(NAMES)):
            found = solution.relations[name, "e"].get(NAMES[index], 0)
            assert found == pytest.approx(twin.mean(drawn == index), abs=slack), name


@pytest.mark.parametrize("seed", range(16))
def test_a_random_mixed_model_agrees_with_importance_sampling(either, seed):
    twins = (mixed_model(seed + 1000 * attempt) for attempt in range(50))
    twin = next(twin for twin in twins if twin.effective > 4000)
    check_against_twin(either(twin.text), twin, 0.007)


def test_a_truth_drawn_from_the_model_falls_in_its_range_95_times_in_100(posterior):
    """Each trial is a part of one model, and is a phase whose dates may be outliers."""
    rng, trials, lines, truth = np.random.default_rng(1), 150, ["horizon 0 to 100"], {}
    for n in range(trials):
        start, end = np.sort(rng.uniform(0, 100, 2))
        samples = np.sort(rng.uniform(start, end, 3))
        truth |= {f"p{n}.start": start, f"p{n}.end": end}
        for name, time in zip("abc", samples, strict=True):
            truth[f"{name}{n}"] = time
            read = rng.normal(time, 4) if rng.random() < 0.85 else rng.uniform(0, 100)
            lines.append(f"85%: {name}{n} = {read:.3f} ± 4")
        lines += [f"a{n}, b{n}, c{n} sampled from p{n}", f"a{n}, b{n}, c{n} in order"]
    solution = posterior("\n".join(lines), error=0.05, pairs=False)
    assert solution.status == "consistent"
    inside = [solution.times[name].low < t < solution.times[name].high for name, t in truth.items()]
    assert np.mean(inside) == pytest.approx(0.95, abs=0.03)
    ranks = [np.mean(solution.draws[name] < time) for name, time in truth.items()]
    assert np.histogram(ranks, 4, (0, 1))[0] / len(ranks) == pytest.approx([0.25] * 4, abs=0.07)
