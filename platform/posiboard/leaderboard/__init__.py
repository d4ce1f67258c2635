"""Ranked boards, figures, reports and exports."""
