"""The most probable timelines."""
