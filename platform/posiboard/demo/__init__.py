"""A simulated competition to look around in."""
