"""`memvet queue` and `compare`."""

import os
from collections.abc import Iterator
from typing import Any

import click
from django.db.models import Q

from base.console import all_projects_option, emit, json_option, note, progress, wants_json
from base.errors import Refusal
from base.scope import scope_here
from base.text.days import local_day
from base.text.diffs import diff_text
from base.text.wording import age, count
from memory.models import GLOBAL, Card
from review.comparing import backlog_compare, queue_compare, uncompared
from review.differences import changed_fields, field_words
from review.items import Item, items_of
from review.labels import FLAGS
from review.models import Proposal
from review.queue import ANY_FLAG, NO_FLAG
from review.queue_view import QueueView, projects_named
from review.signals import queue_gather

_PROBLEMS_SHOWN = 20


@click.command()
@click.option("--snoozed", is_flag=True, help="Those that were put off, instead.")
@click.option("--project", default="", metavar="NAME", help="Only that project's, or `global`.")
@click.option("--client", default="", metavar="NAME", help="Only those that this client proposed.")
@click.option(
    "--flag",
    type=click.Choice([ANY_FLAG, NO_FLAG, *FLAGS], case_sensitive=False),
    metavar="FLAG",
    help="Only those with this flag; or `any`, or `none`.",
)
@all_projects_option
@json_option
def queue(snoozed: bool, project: str, client: str, flag: str | None, all_projects: bool) -> None:
    """Show the proposals that wait for a verdict."""
    if project not in ("", GLOBAL) and not projects_named(project):
        raise Refusal(f"No project named {project} has a card or a proposal.")
    problems_note(queue_gather(has_server=False))
    queue_compare(at_most=1000, seconds=10)
    view = QueueView(snoozed, project, client, flag or "")
    scope = scope_here(all_projects or bool(project))
    grouped = not wants_json()  # scripts get every proposal
    listed = view.heads(scope) if grouped else view.proposals(scope)
    items = items_of(listed.values_list("id", flat=True), grouped=grouped, among=view.condition())
    lines = (line for item in items for line in item_lines(item))
    nothing = "Nothing is snoozed." if snoozed else "Nothing waits for review."
    nothing = "No proposal fits these filters." if view.is_filtered else nothing
    emit([_json(item) for item in items], lines if items else nothing)
    if behind := sum(item.proposal.group is None for item in items):
        note(f"{behind:,} not yet compared with the others; `memvet compare` waits for that.")
    if not snoozed and (elsewhere := view.proposals().count() - view.proposals(scope).count()):
        note(f"{elsewhere:,} more in other projects; --all-projects shows them.")


@click.command()
@click.option("--background", is_flag=True, hidden=True)
@json_option
def compare(background: bool) -> None:
    """Compare the queue with the live cards now."""
    if background and hasattr(os, "nice"):
        os.nice(10)
    done = backlog_compare(patience=0 if background else -1, embed_first=True)
    compared = sum(1 for _ in progress(done, "Comparing", uncompared().count()))
    emit({"compared": compared}, f"Compared {count(compared, 'proposal')}.")


def proposals_shown(id_: str) -> list[tuple[dict[str, Any], list[str]]]:
    """The facts and lines of a proposal, or of those for a card that was never approved."""
    named = Proposal.objects.filter(Q(id=id_) | Q(card=id_, card__state=Card.State.DRAFT))
    items = items_of(named.order_by("created_at").values_list("id", flat=True), grouped=False)
    return [(_json(i) | {"status": i.proposal.outcome}, list(item_lines(i))) for i in items]


def problems_note(problems: dict[str, str]) -> None:
    """Name the mirror's edited files that could not be proposed, each with its cause."""
    for file, cause in sorted(problems.items())[:_PROBLEMS_SHOWN]:
        note(f"{file} is kept, but not proposed. {cause}")
    if (more := len(problems) - _PROBLEMS_SHOWN) > 0:
        note(f"{more:,} more like these; `memvet mirror --json` lists them.")


def item_lines(item: Item) -> Iterator[str]:
    """Every line of the proposer's text is marked, so that it can't pose as a heading of ours."""
    proposal, text = item.proposal, item.text
    is_pending, reason = proposal.outcome == "pending", " ".join(proposal.reason.split())
    facts = [
        f"{proposal.id}  {proposal.action} {proposal.card_id}",
        "" if is_pending else ": ".join(filter(None, [proposal.outcome.upper(), reason])),
        str(proposal.card.project or "global"),
        f"MOVES TO {proposal.move_to}" if proposal.move_to else "",
        f"from {proposal.client}, {age(proposal.created_at)} ago",
        f"seen {item.sightings} times" if item.sightings > 1 else "",
        f"FLAGS: {', '.join(item.flags)}" if item.flags else "",
        "the card has changed since" if is_pending and item.is_conflict else "",
        f"wakes on {local_day(proposal.snoozed_until)}" if proposal.is_snoozed else "",
    ]
    yield " · ".join(filter(None, facts))
    words = diff_text(item.before.prose, text.prose) if item.before else text.in_context
    yield from (f"  │ {line}" for line in words.split("\n"))
    details = {
        **field_words(text, item.before),
        "changed since": ", ".join(item.changed_files),
        "why": proposal.note,
        "quote": "" if item.quoted and proposal.quote == text.body else proposal.quote,
        "verified": f"{item.quoted.speaker} in {item.quoted.ref}" if item.quoted else "",
        "evidence": ", ".join(
            ref for ref in proposal.evidence if not (item.quoted and ref == item.quoted.ref)
        ),
    }
    yield "  " + " · ".join(f"{k}: {' '.join(v.split())}" for k, v in details.items() if v)
    if not is_pending:
        yield ""
        return
    if item.has_ended:
        yield f"  its last day, {text.until}, has already passed"
    if ending := item.ending:
        said = f"  by “{ending.phrase}”, its last day is {ending.day}"
        remedy = f": memvet approve {proposal.id} --until {ending.day}"
        yield said + (", which has already passed" if ending.has_passed else remedy)
    if item.unlinks:
        yield f"  its new title breaks links in: {', '.join(card.id for card in item.unlinks)}"
    if text.guard:
        yield f"  see what it would have stopped: memvet backtest {proposal.id}"
    for relation, others in _neighbours(item).items():
        label = "nearest card" if relation == "resembles" else relation  # it may be far off
        for other in others:
            assert other.revision
            if other in item.nearby:
                marked = diff_text(other.revision.text.prose, text.prose)
                yield f"  {label} {other.id}:"
                yield from (f"  │ {line}" for line in marked.split("\n"))
                continue
            why = f" ({other.reason})" if isinstance(other, Proposal) and other.reason else ""
            yield f"  {label} {other.id}{why}: {other.revision.text.prose[:200]}".replace("\n", " ")
    if item.rivals:
        approve = f"memvet approve {proposal.id}"
        yield f"  replace:   {approve} " + " ".join(f"--replace {card.id}" for card in item.rivals)
        yield f"  keep both: {approve}"
        if item.partner:
            yield f"  merge:     {approve} --merge {item.partner.id}"
    yield ""


def _neighbours(item: Item) -> dict[str, list[Card] | list[Proposal]]:
    return {
        "contradicts": item.contradicts,
        "absorbs": item.absorbs,
        "repeats": item.repeats,
        "close": item.close,
        "reworded": item.members,
        "rejected": item.rejected,
        "disputes": item.disputes,
        "resembles": item.resembles,
    }


def _json(item: Item) -> dict[str, Any]:
    proposal = item.proposal
    fields = ("core", "note", "quote", "evidence", "client", "session", "sightings", "group")
    return {
        "id": proposal.id,
        "move_to": proposal.move_to,
        "card": proposal.card_id,
        "action": proposal.action,
        **proposal.revision.text._asdict(),
        "before": item.before and item.before._asdict(),
        "changed": changed_fields(item.before, item.text) if item.before else [],
        "flags": item.flags,
        "suggested_until": item.dated and item.dated.until,
        "snoozed_until": proposal.snoozed_until if proposal.is_snoozed else None,
        "changed_files": item.changed_files,
        **{name: getattr(proposal, name) for name in fields},
        "verified": item.quoted is not None,
        "speaker": item.quoted and item.quoted.speaker,
        "ref": item.quoted and item.quoted.ref,
        "excerpts": [
            {"ref": e.ref, "speaker": e.speaker, "time": e.time, "text": e.text}
            for e in item.excerpts
        ],
        "project": proposal.card.scope_key or None,
        "created_at": proposal.created_at,
        "related": [
            {"id": other.id, "relation": label}
            | ({"reason": other.reason} if isinstance(other, Proposal) and other.reason else {})
            for label, others in _neighbours(item).items()
            for other in others
        ],
    }
