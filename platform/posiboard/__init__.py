"""The Posiboard site and its command line."""
