"""Models with numbers: when things happened, and whether the measurements agree."""
