"""Import a PRD, decision records, specs, a table, a ReqIF file or a Markdown folder."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from disco.cli import import_folder, import_results, import_study
from disco.cli.terminal import say
from disco.common.errors import Invalid
from disco.ops.bootstrap import installation, set_up_django

if TYPE_CHECKING:
    from disco.importers.reading import Found, Reading
    from disco.importers.steps import Plan


@dataclass(frozen=True)
class Options:
    path: Path
    name: str
    into: str | None
    reference: bool
    workspace: str | None
    dry_run: bool
    json: bool
    map: tuple[str, ...]
    sheet: str
    commit: str | None
    spec: str | None
    platform: str | None


@click.command("import")
@click.argument(
    "path", type=Path, help="A PRD, decision records, specs, a table, a ReqIF file or a Markdown folder."
)
@click.option("--name", default="", help="The feature's name; by default the document's title.")
@click.option("--into", metavar="FEATURE", help="Add to this feature, named by slug or name.")
@click.option("--reference", is_flag=True, help="Start the feature as shipped work, with no gates.")
@click.option("--workspace", metavar="SLUG", help="Needed only when there are several.")
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and write nothing.")
@click.option("--json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--map",
    multiple=True,
    metavar="FIELD=COLUMN",
    help="For a table: fill a field from this column, or from none; for example text=Description.",
)
@click.option("--sheet", default="", help="For a workbook: read only this sheet.")
@click.option("--commit", metavar="SHA", help="For a JUnit report, with --into: the commit that was tested.")
@click.option("--spec", metavar="KEY", help="For a JUnit report whose tests fit several specs, or none.")
@click.option(
    "--platform", metavar="NAME", help="For a JUnit report, where the same tests run on several platforms."
)
def import_(**given: Any) -> int:
    """Import a document, a table, a folder or test results."""
    options = Options(**given)
    if options.reference and options.into:
        raise Invalid("--reference starts a feature and --into adds to one. Give only one of them.")
    if import_results.applies(options):
        return import_results.run(options)
    if options.name and options.into:
        raise Invalid("--name starts a feature and --into adds to one. Give only one of them.")
    options = replace(options, name=" ".join(options.name.split()))
    if not options.path.exists():
        raise Invalid(f"{options.path}: there is no such file.")
    if options.dry_run and not options.into:
        _preview_alone(options)
    else:
        _with_database(options)
    return 0


def _preview_alone(options: Options) -> None:
    set_up_django()
    if import_study.applies(options):
        import_study.run(options)
        return
    if import_folder.applies(options):
        import_folder.preview_alone(options)
        return
    from disco.importers.destination import Target
    from disco.importers.report import expected_keys
    from disco.items.spaces import free_slug

    reading, _ = _read(options)
    plan = Target().plan(reading)
    _print(
        options, plan, free_slug(options.name or reading.name, (), fallback="feature"), expected_keys(plan)
    )


def _with_database(options: Options) -> None:
    with installation():
        if import_study.applies(options):
            import_study.run(options)
            return
        if import_folder.applies(options):
            import_folder.with_database(options)
            return
        from django.db import transaction

        from disco.accounts.actors import Actor
        from disco.cli.lookup import find_feature, find_or_create_workspace
        from disco.importers.destination import find_target
        from disco.importers.report import expected_keys
        from disco.importers.services import import_reading
        from disco.importers.tables.saved_choices import read_as_before

        reading, content = _read(options)
        into = find_feature(options.into, options.workspace) if options.into else None
        if into and options.dry_run:
            target = find_target(Actor.operator(), into.workspace, reading, into=into)
            plan = target.plan(read_as_before(reading, content, target))
            _print(options, plan, into.slug, expected_keys(plan))
            return
        with transaction.atomic():
            workspace = into.workspace if into else find_or_create_workspace(options.workspace)
            done = import_reading(
                Actor.operator(),
                workspace,
                reading,
                content,
                into=into,
                name=options.name,
                is_reference=options.reference,
            )
        _print(options, done.plan, done.space.slug, done.keys)


def _read(options: Options) -> tuple["Reading", bytes]:
    from disco.importers.formats import read_path
    from disco.importers.tables.mapping import Choices

    return read_path(options.path, Choices.from_flags(list(options.map), options.sheet))


def _print(options: Options, plan: "Plan", feature: str, keys: dict["Found", str]) -> None:
    from disco.importers import report

    if options.json:
        print(json.dumps(report.as_json(plan, feature, keys), indent=2))
        return
    verb = "Would import" if options.dry_run else "Imported"
    say(f"{verb} {plan.reading.file_name} into {feature}: {report.tally(plan)}.")
    say(*report.as_lines(plan, keys))
