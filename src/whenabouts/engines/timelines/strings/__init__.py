"""Timelines as strings of boxes, and the operations on them."""
