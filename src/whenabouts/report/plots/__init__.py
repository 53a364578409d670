"""One plot a file. Each takes answers and optional axes, and returns the axes."""
