"""Functions from a lowered network to frozen answers. They never print or plot."""
