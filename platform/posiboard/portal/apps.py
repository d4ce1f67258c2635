from importlib import import_module

from django.apps import AppConfig


class PortalConfig(AppConfig):
    name = "posiboard.portal"

    def ready(self) -> None:
        import_module("posiboard.portal.receivers")
