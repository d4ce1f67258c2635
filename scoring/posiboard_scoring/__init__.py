"""Reads, checks, scores and ranks indoor-positioning estimates. Needs no server."""
