"""The pages of a competition's organizers."""
