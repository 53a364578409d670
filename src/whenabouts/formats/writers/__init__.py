"""Writers, which turn models into files. `.when` has its own, in `formats.when.printer`."""
