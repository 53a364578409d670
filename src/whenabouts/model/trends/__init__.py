"""Trend strings, temporal logic, and the timelines that trend statements rule out."""
