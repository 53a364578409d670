"""Heavy tails, against closed forms."""

import math

import pytest
from scipy import stats

import whenabouts


@pytest.mark.parametrize("df", [2.001, 2.05, 2.2, 3])
def test_a_deviation_that_barely_exists_is_exact(posterior, df):
    time = posterior(f"x ~ student(5, 2, {df})").times["x"]
    assert (time.mean, time.sd) == pytest.approx((5, 2 * math.sqrt(df / (df - 2))), rel=1e-4)
    assert time.error == 0


def test_a_mean_that_barely_exists_is_exact(posterior):
    time = posterior("x ~ student(0, 1, 1.05)\nx > 0").times["x"]
    assert time.mean == pytest.approx(2 * stats.t(1.05).pdf(0) * 1.05 / 0.05, rel=1e-4)
    assert time.sd is None


def test_the_heaviest_tail_has_its_range_and_no_mean(posterior):
    time = posterior("x ~ student(0, 1, 0.3)").times["x"]
    assert time.high == pytest.approx(stats.t(0.3).ppf(0.975), rel=1e-3)
    assert (time.mean, time.sd) == (None, None)


def test_moments_add_where_tails_are_too_long_to_convolve(posterior):
    text = "x = 0 ± 1\ny - x ~ student(0, 1, 2.2)\nz - y ~ lognormal(1, 30)\nask z - x"
    solution = posterior(text)
    assert solution.times["z"].sd == pytest.approx(math.sqrt(1 + 11 + 900), rel=1e-4)
    gap = solution.answers[0].summary
    assert (gap.mean, gap.sd) == pytest.approx((1, math.sqrt(11 + 900)), rel=1e-4)
    assert solution.notes == ()


def test_a_deviation_that_rests_on_a_few_draws_is_called_rough(posterior):
    solution = posterior("a ~ student(0, 1, 2.2)\nb = 0 ± 1\nlast = latest(a, b)")
    assert solution.status == "consistent"
    assert "The tails of last are" in solution.notes[0]


def test_the_tail_of_a_phase_goes_on_past_the_last_stated_number(posterior):
    text = "p.start = 0\nx = 1\ny = 2\nz = 3\nx, y, z sampled from p\n(p.end < 4) or (p.end > 6)"
    answer = posterior(text + "\nask p.end > 5").answers[0]
    assert answer.p == pytest.approx(6**-2 / (3**-2 - 4**-2 + 6**-2), abs=0.025)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("command", [whenabouts.check, whenabouts.solve])
def test_a_measurement_that_is_absurdly_far_out_just_disagrees(command):
    assert command(whenabouts.parse("x = 1e60 ± 3\nx = 3 ± 1")).status == "implausible"
