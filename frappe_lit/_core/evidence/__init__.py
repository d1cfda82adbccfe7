"""Each kind of `Evidence` has a file."""
