"""Live trials over the EvaalAPI."""
