"""Conjunctions of <, <= and = on points: the verdict, the closure and minimal conflicts."""
