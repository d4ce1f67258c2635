"""A competition as a folder or ZIP: import and export."""
