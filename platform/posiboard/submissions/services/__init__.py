"""Every write to submissions, tries and evaluations."""
