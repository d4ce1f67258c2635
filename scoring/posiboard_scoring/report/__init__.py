"""Results as HTML. The site and the offline file show the same table and the same report."""
