"""`memvet approve`, `reject`, `snooze` and `undo`."""

from typing import Any

import click

from base.console import all_projects_option, emit, json_option, note, progress
from base.scope import Scope, scope_here
from base.text.days import day_parse
from base.text.diffs import diff_text
from base.text.wording import count
from memory.ids import id_parse
from memory.models import Card
from review.authoring import proposal_reword
from review.cards import card_in_state
from review.commands.password import Keyholder, any_keyholder_options, reason_option
from review.commands.queue import item_lines
from review.comparing import holds_find, queue_compare
from review.drafts import Draft
from review.items import Item, items_of
from review.joining import texts_joined
from review.models import Proposal
from review.queue import queue_list
from review.reviewers import reviewer_named
from review.signals import approved_in_shell
from review.undo import latest_batch, verdict_sentence, verdict_undo
from review.verdicts import (
    SNOOZE_DAYS,
    Outcome,
    proposals_approve,
    proposals_reject,
    proposals_snooze,
    require_pending,
)

fold_option = click.option("--fold", is_flag=True, help="One verdict for each group of rewordings.")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="All that wait, except flagged ones.")
@click.option("--flagged-too", is_flag=True, help="With --all: the flagged ones as well.")
@click.option("--no-core", is_flag=True, help="Approve the text, but not a request for core.")
@click.option("--over", type=int, metavar="REVISION", help="Go ahead after a conflict.")
@click.option("--replace", multiple=True, metavar="CARD", help="This live card gives way to it.")
@click.option("--merge", metavar="CARD", help="Add its words to this live card.")
@click.option("--until", metavar="DATE", help="Approve it with this last day.")
@fold_option
@reason_option
@all_projects_option
@any_keyholder_options
@json_option
def approve(
    ids: tuple[str, ...],
    everything: bool,
    flagged_too: bool,
    no_core: bool,
    over: int | None,
    replace: tuple[str, ...],
    merge: str | None,
    until: str | None,
    fold: bool,
    reason: str,
    all_projects: bool,
    keyholder: Keyholder,
) -> None:
    """Make proposals memory. Needs a reviewer's password."""
    if until is not None:
        if len(ids) != 1 or any((everything, no_core, over, fold, reason, replace, merge)):
            raise click.UsageError("Give one proposal, and --until alone.")
        _report("approved", _approve_until(id_parse(ids[0]), until, keyholder), flagged=[])
        return
    if replace or merge:
        if len(ids) != 1 or everything or no_core or fold or reason or (replace and merge):
            raise click.UsageError("Give one proposal, and --replace or --merge alone.")
        cards = [
            card_in_state(id_parse(card), Card.State.LIVE) for card in replace or [merge or ""]
        ]
        _report(
            "approved", _replace(id_parse(ids[0]), cards, keyholder, joins=bool(merge)), flagged=[]
        )
        return
    chosen, held = _choose(ids, everything, all_projects), list[str]()
    if everything and not flagged_too:
        chosen, held = _hold_flagged(chosen, scope_here(all_projects))
    elif not keyholder.uses_stdin:
        _check(chosen)
    covered = _show(chosen, keyholder, fold=fold)
    outcome = Outcome()
    if covered or not keyholder.would_type:
        by = keyholder.authenticate()
        outcome = proposals_approve(
            covered, by=by, reason=reason, over=over, without_core=no_core, folded=covered
        )
        approved_in_shell.send(None)
    if held:
        note(f"Left {count(len(held), 'flagged proposal')} to read one by one: `memvet queue`.")
    _report("approved", outcome, flagged=held)


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="All that wait.")
@fold_option
@reason_option
@all_projects_option
@any_keyholder_options
@json_option
def reject(
    ids: tuple[str, ...],
    everything: bool,
    fold: bool,
    reason: str,
    all_projects: bool,
    keyholder: Keyholder,
) -> None:
    """Turn proposals down. Needs a reviewer's password.

    An agent that proposes the same text again is told the reason.
    """
    chosen = _choose(ids, everything, all_projects)
    covered = _show(chosen, keyholder, fold=fold)
    chosen = [id_ for head, others in covered.items() for id_ in (head, *others)]
    outcome = Outcome()
    if chosen or not keyholder.would_type:
        outcome = proposals_reject(chosen, by=keyholder.authenticate(), reason=reason)
    _report("rejected", outcome)


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--days", type=int, default=SNOOZE_DAYS, show_default=True, help="0 wakes them.")
@any_keyholder_options
@json_option
def snooze(ids: tuple[str, ...], days: int, keyholder: Keyholder) -> None:
    """Put proposals off until later. Needs a reviewer's password."""
    _report(
        "snoozed" if days else "woken",
        proposals_snooze(ids, by=keyholder.authenticate(), days=days),
    )


@click.command()
@any_keyholder_options
@json_option
def undo(keyholder: Keyholder) -> None:
    """Take back your latest verdict. Needs a reviewer's password."""
    batch = None
    if keyholder.would_type:  # let a person see what their password is for
        batch = latest_batch(reviewer_named(keyholder.name).name)
        note(f"This undoes {verdict_sentence(batch)}.")
    undone = verdict_undo(batch, by=keyholder.authenticate())
    emit(undone._asdict(), undone.report)


def _approve_until(proposal_id: str, until: str, keyholder: Keyholder) -> Outcome:
    proposal = require_pending(Proposal.objects.filter(id=proposal_id).first(), proposal_id)
    text, day = proposal.revision.text, day_parse(until).isoformat()
    _show([proposal_id], keyholder, fold=False)
    note(f"Its last day will be {day}.")
    draft = Draft.of(title=text.title, body=text.body, until=day)
    outcome = proposal_reword(proposal_id, draft, by=keyholder.authenticate())
    approved_in_shell.send(None)
    return outcome


def _replace(proposal_id: str, cards: list[Card], who: Keyholder, *, joins: bool) -> Outcome:
    """Put a proposal's words in place of the cards', or after them; shown before the password."""
    proposal = require_pending(
        Proposal.objects.with_text().filter(id=proposal_id).first(), proposal_id
    )
    text = texts_joined(cards[0].text, proposal.revision.text) if joins else proposal.revision.text
    if not who.uses_stdin:
        note("\n".join(item_lines(Item(proposal))))
        for card in cards:
            marked = diff_text(card.text.prose, text.prose).replace("\n", "\n  │ ")
            note(f"Card {card.id} gives way to:\n  │ {marked}")
    outcome = proposal_reword(
        proposal_id,
        Draft.of(**text._asdict()) if joins else None,
        by=who.authenticate(),
        replaces={card.id: card.revision_id for card in cards},
    )
    approved_in_shell.send(None)
    return outcome


def _choose(ids: tuple[str, ...], everything: bool, all_projects: bool) -> list[str]:
    if bool(ids) == everything:
        raise click.UsageError("Name the proposals, or give --all.")
    if ids:
        return [id_parse(text) for text in ids]
    return list(queue_list(scope_here(all_projects)).values_list("id", flat=True))


def _hold_flagged(chosen: list[str], scope: Scope | None) -> tuple[list[str], list[str]]:
    """The ids that a bulk approval may take, and the others."""
    unflagged = queue_list(scope, flagged=False).values_list("id", flat=True)
    _check(list(unflagged.all()))  # even those compared before: a card may be newer than that
    calm = set(unflagged)
    return [id_ for id_ in chosen if id_ in calm], [id_ for id_ in chosen if id_ not in calm]


def _check(ids: list[str]) -> None:
    # Not `iterator()`: while a cursor is open, SQLite refuses our write after anyone else's.
    proposals = Proposal.objects.pending().with_text().in_bulk(ids).values()
    holds_find(proposals, lambda each: progress(each, "Checking", len(each)))


def _show(chosen: list[str], who: Keyholder, *, fold: bool) -> dict[str, list[str]]:
    """Fix and show what the verdict covers, before the password is asked for.

    Returns the proposals to decide, each with the rewordings that go with it.
    """
    if fold:
        queue_compare(at_most=1000, seconds=30)
    elif who.uses_stdin:
        return {id_: [] for id_ in chosen}
    else:  # only the listing gains by it
        queue_compare(at_most=100, seconds=2)
    covered: dict[str, list[str]] = {id_: [] for id_ in chosen}
    for item in items_of(chosen, grouped=False):
        if item.proposal.id not in covered:
            continue
        if fold:
            (item,) = items_of([item.proposal.id])
            covered[item.proposal.id] = item.ids[1:]
            for other in item.ids[1:]:
                covered.pop(other, None)
        if not who.uses_stdin:
            note("\n".join(item_lines(item)))
    return covered


def _report(verdict: str, outcome: Outcome, **more: Any) -> None:
    refused = [{"id": id_, "error": str(error)} for id_, error in outcome.refused.items()]
    emit(
        {verdict: outcome.decided, "refused": refused, **more},
        f"{verdict.capitalize()} {count(len(outcome.decided), 'proposal')}.",
    )
    for error in outcome.refused.values():
        note(f"Error: {error}")
    if refused:
        raise click.exceptions.Exit(1)
