"""Turning an edited or new file into a proposal."""

from copy import copy
from dataclasses import replace

from base.errors import Refusal
from base.scope import Scope
from ledger.caller import Caller
from memory.models import Card, Project, Revision
from memory.text import CardText, default_title
from review.audit import Actor, writing
from review.drafts import Draft, draft_check
from review.models import Proposal
from review.proposals import Receipt, proposal_add, proposal_file
from review.repeats import repeat_of_card
from review.verdicts import proposal_supersede
from transfer.mirror.names import GLOBAL_FOLDER, folder_name
from transfer.mirror.notes import Note, seal_of

_MIRROR = Actor("mirror", "mirror")


def new_file_propose(name: str, note: Note) -> Receipt:
    draft, folder = _draft(note), name.rpartition("/")[0].partition("/")[0]
    keys = {folder_name(key): key for key in Project.objects.values_list("key", flat=True)}
    is_global = draft.is_global or folder == GLOBAL_FOLDER
    if not is_global and folder not in keys:
        raise Refusal(f"It is in no project's folder; move it into one, or into {GLOBAL_FOLDER}/.")
    with writing():
        caller = _caller(keys.get(folder, ""))
        # A new file stands for a new card, so it never adds its cues to another.
        earlier = repeat_of_card(draft.text(), None if is_global else caller.scope)
        if earlier and not draft.core:
            receipt = Receipt(earlier, is_new=False)
        else:
            receipt = proposal_file(replace(draft, is_global=is_global), caller=caller)
    proposal = receipt.proposal
    is_its_own = proposal.surface == _MIRROR.surface and receipt.fate[0] == "pending"
    if not (receipt.is_new or is_its_own):
        raise Refusal(receipt.message)
    return receipt


def edit_propose(card: Card, note: Note, *, written: int | None, earlier: str) -> Receipt | None:
    """None if the card says the same already. `earlier` came from the file's previous save."""
    draft, base = _draft(note), _base(card, note, written)
    if draft.is_global and card.project:
        raise Refusal("An edit can't move a card out of its project; write a new file.")
    assert note.file
    if base and not (note.file.kind or note.file.id):  # the front matter is gone: keep its values
        title = None if note.file.title == note.stem else draft.title
        text = replace(draft, title=title).text(base.text)
    else:
        text = draft.text()
    draft = replace(draft, core=draft.core and not card.core)
    if card.revision and text == card.text and not draft.core:
        if card.core and not note.file.core and note.seal == seal_of(card.id, text, core=True):
            raise Refusal(
                f"A file can't take a card out of core; run `memvet core remove {card.id}`."
            )
        return None
    with writing():
        if repeat := _repeat(card, text, draft, earlier):
            return Receipt(repeat, is_new=False)
        # Based on the words that the editor saw, so that a later change shows as a conflict.
        seen = copy(card)
        seen.revision = base
        if base is None:
            action = Proposal.Action.CREATE
        else:
            action = Proposal.Action.CORE if text == base.text else Proposal.Action.EDIT
        if action == Proposal.Action.CORE and not draft.core:
            return None
        proposal = proposal_add(seen, action, text, draft, _caller(card.scope_key))
    return Receipt(proposal, is_new=True)


def proposal_withdraw(proposal_id: str) -> None:
    """Editors save as one types, and only the last save should wait for a verdict."""
    with writing():
        for proposal in Proposal.objects.pending().filter(id=proposal_id, surface=_MIRROR.surface):
            proposal_supersede(proposal, by=_MIRROR, reason="its file was saved again", batch="")


def _draft(note: Note) -> Draft:
    if not (file := note.file):
        raise Refusal(note.fault)
    # A title taken from the body is no title of its own, and is not tidied as one.
    title = None if file.title == default_title(file.body) else file.title
    draft = Draft(body=file.body, title=title, kind=file.kind, extras=file.values)
    return draft_check(replace(draft, core=file.core, is_global=file.is_global))


def _base(card: Card, note: Note, written: int | None) -> Revision | None:
    """The revision that the file held before it was edited."""
    if card.revision is None:
        return None
    revisions = [card.revision, *card.revisions.order_by("-id")]
    for revision in revisions:
        if note.seal in (seal_of(card.id, revision.text, core=core) for core in (False, True)):
            return revision
    return next((revision for revision in revisions if revision.id == written), card.revision)


def _repeat(card: Card, text: CardText, draft: Draft, earlier: str) -> Proposal | None:
    for proposal in card.proposals.exclude(action=Proposal.Action.RETIRE).with_text():
        stands = proposal.status != Proposal.Status.APPROVED and not proposal.is_superseded
        is_same = proposal.revision.text == text and proposal.core >= draft.core
        if is_same and (stands or proposal.id == earlier):
            return proposal
    return None


def _caller(project_key: str) -> Caller:
    return Caller(_MIRROR.name, "", _MIRROR.surface, Scope((project_key or "global",)))
