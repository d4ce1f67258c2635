"""Brings the default database's tables up to this release."""

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def migrate() -> None:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    if not connection.introspection.table_names():
        # Replaying every migration takes ten times as long, and has no rows to change.
        with connection.schema_editor() as editor:
            editor.create_model(executor.recorder.Migration)
            for model in apps.get_models():
                if model._meta.managed and not model._meta.proxy:
                    editor.create_model(model)
            for migration, _ in plan:
                executor.record_migration(migration)
    if plan:
        # With nothing left to apply, this still creates the content types and permissions.
        call_command("migrate", verbosity=0)
