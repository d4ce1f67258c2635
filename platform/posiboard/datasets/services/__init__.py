"""Every write to logfiles, ground truth, floor plans and attachments."""
