"""`memvet show`, when it is given the ids of proposals or cards in place of refs."""

import json
from typing import Any

import click

from base.console import emit, json_option, wants_json
from base.errors import Refusal
from ledger.caller import shell_caller
from memory.ids import id_parse
from recall.commands import source_here


@click.command("show")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
def show_ids(ids: tuple[str, ...]) -> None:
    """Print proposals as the queue does, and cards as `read` does."""
    source, facts, lines = source_here(), list[Any](), list[str]()
    for id_ in map(id_parse, ids):
        if proposals := [] if source.address else _proposals(id_):
            for fact, text in proposals:
                facts.append(fact)
                lines += text
        elif id_.startswith("p"):
            if source.address:
                raise Refusal(f"Proposals are on {source.address}; `memvet open` leads there.")
            raise Refusal(f"No proposal has the id {id_}; `memvet queue` lists those that wait.")
        elif wants_json():
            facts.append(json.loads(source.read(id_, shell_caller(), "json", all_projects=True)))
        else:
            lines += source.read(id_, shell_caller(), "terminal", all_projects=True).split("\n")
    emit(facts, lines)


def _proposals(id_: str) -> list[tuple[dict[str, Any], list[str]]]:
    """The one with that id, or those for a card that was never approved."""
    from review.store import django_start

    django_start()
    from review.commands.queue import proposals_shown

    return proposals_shown(id_)
