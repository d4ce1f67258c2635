"""Reads, checks and writes submissions."""
