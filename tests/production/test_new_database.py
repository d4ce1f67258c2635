"""A new site's tables are made straight from the models. They must be what the migrations would make."""

import json

import pytest

from tests.support.operating import shell
from tests.support.running import Site

DESCRIBE = """
import json
from django.db import connection
look, found = connection.introspection, {}
with connection.cursor() as cursor:
    # Django's own migration gives the key of this unused table more bits than its model does.
    for table in set(look.table_names()) - {"auth_group_permissions"}:
        columns = look.get_table_description(cursor, table)
        cursor.execute(f'SELECT count(*) FROM "{table}"')
        found[table] = {
            "rows": cursor.fetchone()[0],
            "columns": sorted(repr((each.name, each.type_code, each.null_ok)) for each in columns),
            "constraints": sorted(map(repr, look.get_constraints(cursor, table).values())),
        }
print(json.dumps(found))
"""


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_new_database_is_the_same_as_one_that_went_through_every_migration(database, postgresql, tmp_path):
    new, migrated = (
        Site(tmp_path / name, DATABASE_URL=postgresql.new_database() if database == "PostgreSQL" else "")
        for name in ("new", "migrated")
    )
    shell(new, "from posiboard.core import schema; schema.migrate()")
    shell(migrated, "from django.core.management import call_command; call_command('migrate', verbosity=0)")
    described = json.loads(shell(new, DESCRIBE))
    assert described["django_migrations"]["rows"] > 50
    assert described == json.loads(shell(migrated, DESCRIBE))
