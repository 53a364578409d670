"""The shapes of the named densities."""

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
