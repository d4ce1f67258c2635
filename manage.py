#!/usr/bin/env python
"""Django's own commands. `posiboard manage` does the same on an installed site."""

from posiboard.cli.manage import manage_command

if __name__ == "__main__":
    manage_command()
