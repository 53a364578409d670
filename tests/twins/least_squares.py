"""Dense generalised least squares in fractions."""

from fractions import Fraction

import numpy as np


def inverse(matrix):
    size = len(matrix)
    rows = np.hstack([matrix, np.eye(size, dtype=int)]).astype(object) * Fraction(1)
    for pivot in range(size):
        rows[pivot] /= rows[pivot, pivot]
        for other in set(range(size)) - {pivot}:
            rows[other] -= rows[other, pivot] * rows[pivot]
    return rows[:, size:]


def fitted(size, pairs, values, covariance):
    """Means, covariances, χ² and each measurement's (score, precision), with point 0 at zero."""
    design = np.array([[(p == a) - (p == b) for p in range(1, size)] for a, b in pairs], object)
    weights, values = inverse(covariance), np.array(values, object)
    posterior = inverse(design.T @ weights @ design)
    means = posterior @ design.T @ weights @ values
    left = weights - weights @ design @ posterior @ design.T @ weights
    padded = np.zeros((size, size), object)
    padded[1:, 1:] = posterior
    return [0, *means], padded, values @ left @ values, (left @ values, left.diagonal())
