"""Reasoning with "rises, then falls": in models, in shapes alone, and in recorded data."""
