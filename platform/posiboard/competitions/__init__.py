"""Competitions, phases, organizers, teams, the audit log, and who may see what."""
