"""One HTML page that works offline, and the same parts for a notebook."""
