"""Every write to a trial, for the protocol, the pages, the API and the sweep."""
