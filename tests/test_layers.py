"""The rules of the layers that import-linter cannot see: relations point down, and only services write."""

import ast
import tomllib
from pathlib import Path

from django.apps import apps

ROOT = Path(__file__).parent.parent
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
LAYERS = next(each["layers"] for each in CONTRACTS if each.get("containers") == ["posiboard"])
HEIGHTS = {app.strip(): -depth for depth, layer in enumerate(LAYERS) for app in layer.split("|")}
QUERIES = {"filter", "exclude", "get", "values", "values_list", "order_by", "Q", "F", "Count"}
QUERIES |= {"select_related", "prefetch_related"}


def relations_out_of_reach(app):
    """The names under which models of the apps above or beside this one hang on models that it can use."""
    reachable = {other for other, height in HEIGHTS.items() if other == app or height < HEIGHTS[app]}
    above, own = set(), set()
    for model in (each for each in apps.get_models() if each._meta.app_label in reachable):
        for field in model._meta.get_fields():
            names = {field.name}
            if field.auto_created and not field.concrete:
                names.add(field.get_accessor_name())
            target = field.related_model._meta.app_label if field.related_model else app
            (above if target in HEIGHTS and target not in reachable else own).update(names)
    return above - own


def names_used(source):
    """Attributes, and the parts of lookups, with their lines."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            yield node.attr, node.lineno
        elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in QUERIES:
            texts = [each.value for each in node.args if isinstance(each, ast.Constant)]
            lookups = [*map(str, texts), *(each.arg or "" for each in node.keywords)]
            yield from ((part, node.lineno) for each in lookups for part in each.lstrip("-").split("__"))


def reaching_up(app, source):
    names = relations_out_of_reach(app)
    return sorted((line, name) for name, line in names_used(source) if name in names)


def test_the_search_finds_a_relation_in_an_attribute_and_in_a_lookup():
    source = "phase.submissions.all()\nphases.filter(trials__started=None)\nteams.values('trials__name')"
    assert reaching_up("competitions", source) == [(1, "submissions"), (2, "trials"), (3, "trials")]
    assert reaching_up("trials", source) == []


def test_no_app_follows_a_relation_into_an_app_above_it():
    found = [
        f"{path.relative_to(ROOT)}:{line} uses {name}"
        for app in HEIGHTS
        for path in (ROOT / "platform" / "posiboard" / app).rglob("*.py")
        if "migrations" not in path.parts
        for line, name in reaching_up(app, path.read_text())
    ]
    assert found == []


WRITES = {"save", "create", "delete", "bulk_create", "bulk_update", "get_or_create", "update_or_create"}
#: `core` has no services, the commands have no rows, and these write only to a store or to see if they can.
EXEMPT = ("core/", "cli/", "operations/backups.py", "operations/health.py")


def writes(source):
    """The lines that write a row. Unlike that of a dictionary, a query's `update` takes only keywords."""
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return sorted(
        call.lineno
        for call in calls
        if isinstance(call.func, ast.Attribute)
        and ast.unparse(call.func.value) != "super()"
        and (call.func.attr in WRITES or (call.func.attr == "update" and call.keywords))
    )


def test_the_search_tells_a_write_from_an_update_of_a_dictionary():
    assert writes("row.save()\nseen.update(more)\nrows.update(void=True)\nsuper().save()") == [1, 3]


def test_every_write_is_in_a_service():
    site = ROOT / "platform" / "posiboard"
    found = [
        f"{path}:{line}"
        for path in (each.relative_to(site) for each in site.rglob("*.py"))
        if not {"services", "models", "migrations"} & set(path.with_suffix("").parts)
        and not path.as_posix().startswith(EXEMPT)
        for line in writes((site / path).read_text())
    ]
    assert found == []
