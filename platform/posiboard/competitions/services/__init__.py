"""Every write to competitions, phases and teams. An `actor` of None is the command line or the site."""
