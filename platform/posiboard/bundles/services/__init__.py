"""Imports, copies and exports of a competition."""
