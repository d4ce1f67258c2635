"""Running a site: health, metrics, backups."""
