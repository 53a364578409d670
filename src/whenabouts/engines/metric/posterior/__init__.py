"""The distribution of times under any mixture of densities, bounds, alternatives and doubts."""
