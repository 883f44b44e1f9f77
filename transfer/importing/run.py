"""Queueing what a file or a folder holds."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from base.database import in_turns
from base.errors import Refusal
from base.identity.projects import names_of
from base.scope import Scope
from base.text.secrets import secrets_mask
from base.text.wording import count
from ledger.caller import Caller
from memory.embedding.backlog import backlog_detach
from memory.text import CUES, KINDS, MAX_PATH_CHARS
from review.audit import writing
from review.drafts import Draft, draft_check, text_check
from review.models import Proposal
from review.new_cues import repeat_find
from review.privacy import PRIVATE_IN_SOURCE
from review.proposals import proposal_file
from review.relations.literals import Identity, identity_of
from transfer.importing.items import Fault, Item
from transfer.importing.reading import Reading
from transfer.importing.records import names_quoted
from transfer.importing.rule_twins import rules_joined
from transfer.syncing.branch import is_on_default_branch
from transfer.syncing.remembering import imports_remember
from transfer.syncing.watch import watch_reset

DISCARDED = "discarded"
_DISCARDING = re.compile(
    r"reject|delet|remov|discard|declin|denied|refus|dismiss|archiv|trash|retir|revok|withdraw"
    r"|supersed|replaced|deprecat|obsolet|outdated|expired|invalid|inactive|disabled|cancel"
    r"|(?:un|dis|not.)(?:approved|active|enabled)|拒绝|驳回|删除|废弃|作废|归档|停用|过期",
    re.IGNORECASE,
)


@dataclass
class ImportReport:
    proposed: int = 0
    repeats: int = 0
    discarded: int = 0  # of those proposed, how many their source had rejected or deleted
    elsewhere: int = 0  # and how many belong to other projects
    reworded: int = 0  # and how many are edits of cards that an earlier import made
    files: set[str] = field(default_factory=set)  # of rules, by their lasting names
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def path_import(
    path: Path,
    *,
    caller: Caller,
    files: Sequence[Path] | None = None,
    is_global: bool = False,
    format_name: str | None = None,
    encoding: str | None = None,
    dry_run: bool = False,
    watch: Callable[[list[Item | Fault]], Iterable[Item | Fault]] = iter,
) -> ImportReport:
    """Safe to run again: repeats are skipped, and not counted as sightings.

    With `files`, it reads only those of the folder.
    """
    reading = Reading(format_name, encoding, is_global)
    reading.read(path, files)
    report, caller = ImportReport(notes=reading.notes), caller.storable()
    if not reading.found:
        report.notes.append("Found nothing to import there.")
    queue = _Rehearsal().queue if dry_run else _queue
    found = rules_joined((_marked(item, is_global) for item in reading.found), caller.scope)
    report.files = {item.draft.span.file for item in found if isinstance(item, Item)}
    report.repeats = len(reading.found) - len(found)
    for items in in_turns(_checked(watch(found), report, caller.scope.checkout)):
        with nullcontext() if dry_run else writing():
            for item in items:
                try:
                    is_new = queue(item, owner := _caller_for(item, caller))
                except Refusal as refusal:
                    report.faults.append(Fault(item.place, str(refusal)))
                    continue
                if is_new:
                    report.proposed += 1
                    report.discarded += bool(_DISCARDING.search(item.status))
                    report.elsewhere += owner.scope != caller.scope
                    report.reworded += bool(item.draft.replaces)
                else:
                    report.repeats += 1
    if report.reworded:
        report.notes.append(
            f"Among these, {count(report.reworded, 'edit')} of what an earlier import made: "
            "the same rule, with its reach as paths and its headings as context."
        )
    if report.discarded:
        report.notes.append(
            f"The source had rejected or deleted {count(report.discarded, 'card')} among these, "
            "so each is flagged, and `memvet approve --all` leaves it."
        )
    if report.elsewhere:
        report.notes.append(
            f"Other projects get {count(report.elsewhere, 'card')} of these; "
            "`memvet queue --all-projects` shows them."
        )
    if left_out := {n for item in reading.found if isinstance(item, Item) for n in item.left_out}:
        report.notes.append(
            f"Not imported: what is under {names_quoted(sorted(left_out))}. "
            'To keep such text, put it in the body, or name its column or key "note".'
        )
    if any(report.files) and not dry_run:
        is_default = is_on_default_branch(caller.scope.checkout or Path.cwd())
        with writing():
            imports_remember(caller.scope, is_default_branch=is_default)
        watch_reset()
    if report.proposed and not dry_run:
        backlog_detach()
    return report


def _marked(item: Item | Fault, is_global: bool) -> Item | Fault:
    if isinstance(item, Fault) or not is_global:
        return item
    return item._replace(draft=replace(item.draft, is_global=True))


def _checked(
    found: Iterable[Item | Fault], report: ImportReport, checkout: Path | None
) -> Iterator[Item]:
    for item in found:
        if isinstance(item, Fault):
            report.faults.append(item)
            continue
        try:
            draft = draft_check(_draft(item), checkout)
            project = text_check("project", item.project, MAX_PATH_CHARS)
            if not project.isprintable():
                raise Refusal("Its project's name has a hidden character.")
            yield item._replace(draft=draft, project=project)
        except Refusal as refusal:
            report.faults.append(Fault(item.place, str(refusal)))


def _draft(item: Item) -> Draft:
    """What the source claims, and we can't take over, is left for the reviewer as evidence."""
    kind = (item.draft.kind or "").strip()
    is_known = kind.lower() in KINDS
    claims = {"status": item.status, "kind": "" if is_known else kind}
    said = [f"{k} in the source: {secrets_mask(v[:2000])[:100]}" for k, v in claims.items() if v]
    said += [PRIVATE_IN_SOURCE] * item.is_private
    return replace(
        item.draft,
        kind=kind if is_known else None,
        evidence=[item.place.ref, *item.draft.evidence, *said],
    )


def _is_known(draft: Draft, caller: Caller) -> bool:
    """Whether it brings neither new words nor new cues."""
    repeat = repeat_find(draft, caller.scope)
    if repeat and draft.replaces:  # the card that it edits may differ only by its title
        return repeat.proposal.status != Proposal.Status.APPROVED
    return bool(repeat and not repeat.text)


def _caller_for(item: Item, caller: Caller) -> Caller:
    """As if the item were imported from inside its own project."""
    if item.draft.is_global or item.project in ("", *caller.scope.keys):
        return caller
    return caller._replace(scope=Scope(tuple(names_of(item.project) or [item.project])))


def _queue(item: Item, caller: Caller) -> bool:
    draft = item.draft
    # Else a file that calls a live card core would ask to promote it.
    if draft.core and _is_known(draft, caller):
        return False
    proposal, is_new, _ = proposal_file(draft, caller=caller)
    if is_new and _DISCARDING.search(item.status):
        proposal.flags = [*proposal.flags, DISCARDED]
        proposal.save(update_fields=["flags"])
    return is_new


class _Rehearsal:
    """Stands in for the queue in a dry run, so that a file's repeats of itself are counted too."""

    def __init__(self) -> None:
        self.titles: dict[tuple[object, str], set[Identity | None]] = {}

    def queue(self, item: Item, caller: Caller) -> bool:
        draft = item.draft
        text, project = draft.text(), "" if draft.is_global else caller.scope.key
        mark = identity_of(text.body), text.context, *(getattr(text, name) for name in CUES)
        title = identity_of(text.title) if text.has_own_title else None
        for key in {"", project}:
            titles = self.titles.get((mark, key))
            if titles and (title is None or title in titles or None in titles):
                return False
        if _is_known(draft, caller):
            return False
        self.titles.setdefault((mark, project), set()).add(title)
        return True
