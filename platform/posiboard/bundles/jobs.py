"""The jobs of bundles. They write, so they are among its services."""

from posiboard.bundles.services.exports import write_export

__all__ = ["write_export"]
