"""Where things go in a picture. The plots, the page and the terminal all draw from these."""
