"""The site's templates, as a package so that a wheel carries them."""
