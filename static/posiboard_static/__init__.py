"""The site's static files, as a package so that a wheel carries them."""
