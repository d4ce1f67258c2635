"""The EvaalAPI itself, and the page where a team gets its trials."""
