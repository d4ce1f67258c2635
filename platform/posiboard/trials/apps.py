from importlib import import_module

from django.apps import AppConfig


class TrialsConfig(AppConfig):
    name = "posiboard.trials"

    def ready(self) -> None:
        import_module("posiboard.trials.receivers")
