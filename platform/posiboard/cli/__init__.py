"""The `posiboard` command."""
