"""How many timelines there are, and their total weight under a prior."""
