"""Simulated buildings, walks and phone sensors. Start at `bundle.simulate_bundle`."""
