"""The shapes and the tails of the named densities."""

import math

from whenabouts.model.densities import Density


def family_shapes(density: Density) -> tuple[str, str] | None:
    """Of the density and of its hazard; None for a table."""
    match density.family, density.parameters:
        case "normal", _:
            return "id", "i"
        case "uniform", _:
            return "c", "i"
        case "lognormal" | "student", _:
            return "id", "id"
        case "triangular" | "pert", (low, mode, high):
            return "i" * (low < mode) + "d" * (mode < high), "i"
        case "exponential", _:
            return "d", "c"
        case "gamma" | "weibull", (first, second):
            excess = first - (second if density.family == "gamma" else 1)  # of the shape over 1
            return ("id", "i") if excess > 0 else ("d", "d" if excess else "c")
    return None


def upper_cut(density: Density, error: float) -> float:
    """The value beyond which a named density has just this much probability."""
    from scipy import special

    match density.family, *map(float, density.parameters):
        case "normal", float(mean), float(sd):
            return mean - sd * special.ndtri(error)
        case "student", float(centre), float(scale), float(df):
            return centre - scale * special.stdtrit(df, error)
        case "uniform", float(low), float(high):
            return high - error * (high - low)
        case "triangular", float(low), float(mode), float(high):
            if error * (high - low) <= high - mode:
                return high - math.sqrt(error * (high - low) * (high - mode))
            return low + math.sqrt((1 - error) * (high - low) * (mode - low))
        case "pert", float(low), float(mode), float(high):
            first = 1 + 4 * (mode - low) / (high - low)
            return low + (high - low) * special.betainccinv(first, 6 - first, error)
        case "exponential", float(mean):
            return -mean * math.log(error)
        case "lognormal", float(mean), float(sd):
            variance = math.log1p((sd / mean) ** 2)
            return mean * math.exp(-variance / 2 - math.sqrt(variance) * special.ndtri(error))
        case "gamma", float(mean), float(sd):
            return sd**2 / mean * special.gammainccinv((mean / sd) ** 2, error)
    shape, scale = map(float, density.parameters)
    return scale * (-math.log(error)) ** (1 / shape)
