"""The commands that give whole texts."""

from collections.abc import Iterable

import click

from base.console import json_option, note
from base.errors import Refusal
from base.text.wording import count
from history.commands.lines import paint, visible
from history.commands.output import put, records_put, texts_put
from history.commands.targets import nodes_given, reach, targets_argument
from history.navigation import Node

MAX_DIFF_LINES = 20_000

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@targets_argument
@json_option
def show(targets: tuple[str, ...]) -> None:
    """Print a record, a part of one, or a session, in full.

    REF is a ref, a variable such as @last or '@last[1,3..5]', or @ for the refs in a pipe.
    Given the ids of proposals or cards instead, it prints those.
    """
    texts_put([entry for node in nodes_given(targets) for entry in reach().entries(node)])


@click.command()
@targets_argument
@click.option("--refs", "only_refs", is_flag=True, help="Copy the refs, not their text.")
@json_option
def copy(targets: tuple[str, ...], only_refs: bool) -> None:
    """Put records' text on the clipboard."""
    from base.clipboard import clipboard_copy

    if not (nodes := nodes_given(targets)):
        raise Refusal("There is nothing to copy; the clipboard is as it was.")
    refs = [node.ref for node in nodes]
    text = visible("\n".join(refs) if only_refs else "\n\n".join(map(_text, nodes)))
    means = clipboard_copy(text)
    put({"refs": refs, "characters": len(text), "through": means}, [])
    note(f"Copied {count(len(text), 'character')} through {means}.")


@click.command()
@click.argument("targets", metavar="OLD NEW", nargs=-1, required=True)
@click.option("--words", is_flag=True, help="Mark the changed words, not whole lines.")
@json_option
def diff(targets: tuple[str, ...], words: bool) -> None:
    """Compare two records, or two sessions.

    One variable can give both: memvet diff '@last[1,2]'.
    """
    from base.text.diffs import diff_text
    from history.commands.line_diff import hunks_of

    nodes = [node for target in targets for node in nodes_given([target])]
    if len(nodes) != 2:
        raise Refusal(f"A diff takes two refs, and that is {len(nodes)}.")
    (old, new), refs = map(_text, nodes), [node.ref for node in nodes]
    if max(old.count("\n"), new.count("\n")) >= MAX_DIFF_LINES:
        raise Refusal(f"A diff takes at most {MAX_DIFF_LINES:,} lines a side; compare parts.")
    if old == new:
        note("They are the same.")
        text = ""
    elif words:
        text = diff_text(old, new)
    else:
        hunks = hunks_of(old.split("\n"), new.split("\n"))
        text = "\n".join([f"--- {refs[0]}", f"+++ {refs[1]}", *hunks])
    lines: Iterable[str] = visible(text).split("\n") if text else []
    if not words:
        lines = (paint(line, fg=_DIFF_COLOURS.get(line[:1])) for line in lines)
    records_put({"old": refs[0], "new": refs[1], "same": old == new, "diff": text}, lines)


def _text(node: Node) -> str:
    """In a session's text, each record says whose it is."""
    entries = reach().entries(node)
    if entries == [node]:
        return entries[0].text
    return "\n\n".join(f"{entry.role}:\n{entry.text}" for entry in entries)
