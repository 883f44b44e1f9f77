"""`memvet journal`. It needs no store, so it works in client mode too."""

import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import click

from base.config import setting
from base.console import all_projects_option, emit, json_option, note, wants_json
from base.scope import scope_here, scope_of
from base.text.wording import count
from journal.entries import KINDS, JournalEntry
from journal.folder import day_files, journal_folder
from journal.reading import entries_find, entry_get, positions_find
from journal.recording import entry_record
from journal.references import Lookout, note_read, reference_resolve
from journal.wording import LABEL, entry_text, note_text, position_text

_RECENT = 20
_OTHERS = 3
_EMPTY = "No decisions here yet; `memvet journal add SUMMARY` records one."


def _listing_options(command: Callable[..., None]) -> Callable[..., None]:
    limit_help = f"At most N entries; by default {_RECENT}, or all with --json."
    for option in (
        json_option,
        all_projects_option,
        click.option("--days", type=click.IntRange(1, 36500), metavar="N", help="The last N days."),
        click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help=limit_help),
    ):
        command = option(command)
    return command


@click.group(invoke_without_command=True)
@_listing_options
@click.pass_context
def journal(context: click.Context, /, **options: Any) -> None:
    """List and record decisions, with the files that they cite.

    Nobody reviews the journal, and it is never served as memory.
    """
    if context.invoked_subcommand is None:
        _list("", **options)
    elif any(options.values()):
        raise click.UsageError(f"Put the options after `{context.invoked_subcommand}`.")


@journal.command()
@click.argument("summary")
@click.option("--ref", "refs", multiple=True, metavar="PATH", help="A file that it rests on.")
@click.option("--topic", default="", help="Makes it a position on this topic.")
@click.option("--kind", type=click.Choice(KINDS), help="What it does to that position.")
@json_option
def add(summary: str, refs: tuple[str, ...], topic: str, kind: str | None) -> None:
    """Record a decision. A ref is in the project or in notes_dir."""
    scope, session = scope_of(Path.cwd()), os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    entry = entry_record(
        summary,
        scope=scope,
        refs=refs,
        topic=topic,
        kind=kind or "",
        client="claude-code" if session else "cli",
        session=session,
    )
    emit(_row(entry, Lookout(scope)), f"Recorded {entry.id} in {journal_folder()}.")
    if entry.topic and entry.kind != "assert":
        found = positions_find(scope, query=entry.topic)
        if not any(position.others for position in found if position.topic == entry.topic):
            note(f"{entry.topic} had no earlier position; `memvet journal positions` lists topics.")


@journal.command()
@click.argument("words", nargs=-1, required=True)
@_listing_options
def search(words: tuple[str, ...], **options: Any) -> None:
    """Find the entries that have every word."""
    _list(" ".join(words), **options)


@journal.command()
@click.argument("entry_id", metavar="ENTRY")
@json_option
def show(entry_id: str) -> None:
    """Print one entry, by its id."""
    entry, lookout = entry_get(entry_id), Lookout(scope_here())
    note(LABEL)
    emit(_row(entry, lookout), entry_text(entry, lookout, with_project=True))
    _ambiguity_note([entry], lookout)


@journal.command()
@click.argument("topic", nargs=-1)
@all_projects_option
@json_option
def positions(topic: tuple[str, ...], all_projects: bool) -> None:
    """Show the current stand on each topic, and the earlier ones."""
    lookout = Lookout(scope_here())
    found = positions_find(scope_here(all_projects), query=" ".join(topic))
    rows = [
        {
            "topic": position.topic,
            "retired": position.is_retired,
            "current": _row(position.current, lookout),
            "others": [_row(entry, lookout) for entry in position.others],
        }
        for position in (found if wants_json() else ())
    ]
    others = None if topic else _OTHERS
    note(LABEL if found else "No position found; `memvet journal add --topic` records one.")
    emit(
        rows,
        (f"{position_text(p, lookout, others=others, with_project=all_projects)}\n" for p in found),
    )


@journal.command("note")
@click.argument("path")
@json_option
def note_(path: str) -> None:
    """Print a file that an entry cites, with secrets masked."""
    read = note_read(path, scope=scope_of(Path.cwd()))
    note(LABEL)
    facts = {"path": read.ref.path, **read.standing._asdict(), "text": read.text}
    emit(facts | {"reviewed": False}, note_text(read))


@journal.command()
@click.argument("entry_id", metavar="ENTRY")
@click.argument("path")
@click.argument("candidate")
@json_option
def resolve(entry_id: str, path: str, candidate: str) -> None:
    """Say which candidate an ambiguous ref is now."""
    entry = reference_resolve(entry_id, path=path, chosen=candidate, here=scope_here())
    emit(_row(entry, Lookout(scope_here())), f"In {entry.id}, {path} is now {candidate}.")


@journal.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@json_option
def import_(path: Path) -> None:
    """Import rutter's sessions and positions from its vault."""
    from journal.rutter import rutter_import

    outcome = rutter_import(path)
    for fault in outcome.faults:
        note(f"Left out {fault}")
    emit(
        {"imported": outcome.imported, "skipped": outcome.skipped, "faults": outcome.faults},
        f"Imported {count(outcome.imported, 'decision')}; {outcome.skipped:,} there already. "
        "`memvet journal --all-projects` lists them.",
    )
    if not setting("notes_dir"):
        note(f"To read the notes that they cite, set notes_dir to {outcome.vault}.")


def _list(query: str, *, limit: int | None, days: int | None, all_projects: bool) -> None:
    limit = limit or (None if wants_json() else _RECENT)
    found = entries_find(scope_here(all_projects), query=query, days=days)
    entries, lookout = list(islice(found, limit)), Lookout(scope_here())
    if entries:
        note(LABEL)
    else:
        hint = (
            " For other projects, add --all-projects." if day_files() and not all_projects else ""
        )
        note(("No entry here matches." if query or days else _EMPTY) + hint)
    emit(
        [_row(entry, lookout) for entry in entries] if wants_json() else None,
        (entry_text(entry, lookout, with_project=all_projects) for entry in entries),
    )
    if len(entries) == limit and not wants_json() and next(found, None):
        note("There are older entries; raise --limit.")
    _ambiguity_note(entries, lookout)


def _ambiguity_note(entries: list[JournalEntry], lookout: Lookout) -> None:
    if any(standing.candidates for entry in entries for _, standing in lookout.standings(entry)):
        note("`memvet journal resolve ENTRY PATH CANDIDATE` settles an ambiguous ref.")


def _row(entry: JournalEntry, lookout: Lookout) -> dict[str, Any]:
    names = ("id", "time", "project", "summary", "topic", "kind", "client", "session")
    refs = [
        {"path": ref.path, **standing._asdict(), "sha256": ref.sha256}
        for ref, standing in lookout.standings(entry)
    ]
    return {name: getattr(entry, name) for name in names} | {"refs": refs, "reviewed": False}
