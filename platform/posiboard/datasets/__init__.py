"""Logfiles, ground truth, floor maps and their downloads."""
