from typing import Any

from django.db import migrations

from posiboard.competitions.services.terms_record import start_record


def start_records(apps: Any, schema_editor: Any) -> None:
    for competition in apps.get_model("competitions", "Competition").objects.all():
        start_record(competition)


class Migration(migrations.Migration):
    dependencies = [("competitions", "0006_registration")]
    operations = [migrations.RunPython(start_records, migrations.RunPython.noop)]
