"""Effort is counted in dead ends, not seconds, so that every machine gives the same answer."""

from whenabouts.errors import Undecided

NO_LIMIT = 2**32 - 1


class OutOfEffort(Undecided):
    """The search met more dead ends than it was allowed."""
