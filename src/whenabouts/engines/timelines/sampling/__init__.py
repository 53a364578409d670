"""Timelines drawn by Markov chains, many at once, one in each lane of a vector."""
