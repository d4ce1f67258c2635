"""The organizers' forms. What a service can check is left to it."""
