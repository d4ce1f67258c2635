"""Immutable submissions, tries, and an evaluation for each scoring."""
