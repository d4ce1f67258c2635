"""A team's client for a Posiboard site. It needs no Django."""
