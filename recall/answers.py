"""Serving cards: search, fit the budget, render, record. Nothing reaches an agent uncounted."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from base.config import setting
from base.errors import Refusal
from base.text.hidden import encodable, reveal
from base.text.secrets import secrets_mask
from ledger.caller import Caller
from ledger.record import delivery_record
from memory.ids import id_parse
from memory.live import LiveCard, live_card
from memory.namesakes import namesake_line
from memory.search import Found, Hit, cards_search
from memory.stale_marks import NO_MARK, Mark, marks_of
from memory.text import CardText, entry
from recall.dating import age_line
from recall.explanation import explanation_text, match_json
from recall.matching import is_at, is_elsewhere
from recall.queries import approval_days
from recall.sent import sent_to
from recall.source import MAX_LIMIT, Form, Question, Reply
from recall.wording import card_words

MAX_QUERY_CHARS = 20_000
RECALL_IS_OFF = "The user has turned recall off (the setting `recall`); carry on without it."
_MOST_TAGS = 100
_SPARE_HITS = 15
_NEAREST = 3
_NEAR_QUERY_CHARS = 1000
_WHOLE_CARD_CHARS = 800  # a longer card is shown by its matching passage


Marks = Mapping[int, Mark]  # by revision


class Shown(NamedTuple):
    hit: Hit
    text: str

    def entry(self, marks: Marks) -> str:
        card = self.hit.card
        return entry(card.id, marks.get(card.revision, NO_MARK).after(self.text))

    def facts(self, marks: Marks) -> dict[str, Any]:
        card = self.hit.card
        mark = marks[card.revision]
        standing = {"stale": mark.is_stale, "approved": mark.approved, "until": mark.until}
        return {"id": card.id, "title": card.text.title, "text": self.text, **standing}


class Answer(NamedTuple):
    shown: list[Shown]
    left_out: int  # hits that the character budget had no room for
    found: Found | None  # None while recall is off
    is_filtered: bool
    marks: Marks = {}
    namesake: str = ""  # a sentence, if memory may be filed under another name


def answer_text(answer: Answer) -> str:
    if answer.found is None:
        return RECALL_IS_OFF
    lines = [shown.entry(answer.marks) for shown in answer.shown]
    if not lines:
        wider = "without kind and tags, " if answer.is_filtered else ""
        lines.append(
            f"No approved card fits. Try {wider}other words or an exact identifier; "
            "if you find the answer elsewhere and it will last, propose it."
        )
    if answer.left_out:
        lines.append(f"({answer.left_out} more did not fit; raise the limit to see them.)")
    remarks = (answer.found.ranking.caveat, answer.namesake, age_line())
    lines += [f"({remark})" for remark in remarks if remark]
    return "\n".join(lines)


def question_answer(question: Question, *, caller: Caller, form: Form = "agent") -> Reply:
    """Search the approved cards, and count the answer as sent."""
    query, limit, kind, tags, all_projects, explain = question
    if not query.strip():
        raise Refusal("The query is empty; say in a few words what you want to know.")
    if len(query) > MAX_QUERY_CHARS:
        raise Refusal(f"The query is over {MAX_QUERY_CHARS:,} characters; send its key sentence.")
    if limit is not None and not 1 <= limit <= MAX_LIMIT:
        raise Refusal(f"The limit must be from 1 to {MAX_LIMIT}.")
    query = secrets_mask(encodable(query))
    usual = setting("recall_limit")
    limit = limit or usual
    budget = setting("recall_max_chars") * max(limit, usual) // usual
    scope = None if all_projects else caller.scope
    answer = Answer([], 0, None, False)
    if setting("recall") == "on":
        folder = caller.scope.folder
        wanted = limit + _SPARE_HITS if folder else limit
        found = cards_search(query, scope=scope, limit=wanted, kind=kind, tags=tags[:_MOST_TAGS])
        found = _local_first(found, folder, limit)
        marks = _dated_marks([hit.card for hit in found.hits], caller)
        fitting = hits_fit(found.hits, budget, marks)
        answer = Answer(fitting, len(found.hits) - len(fitting), found, bool(kind or tags), marks)
    answer = answer._replace(namesake=namesake_line(scope) if scope else "")
    reply = _reply(answer, form, explain=explain)
    cards = [(shown.hit.card, shown.text) for shown in answer.shown]
    delivery_record(kind="recall", caller=caller, text=reply.text, cards=cards, query=query)
    if cards:
        sent_to(caller).note({card.revision: len(words) for card, words in cards})
    return reply


def nearest_answer(proposal_id: str, text: CardText, *, caller: Caller) -> Reply:
    """The live cards most like a new proposal, to follow its receipt. They count as sent."""
    hits: list[Hit] = []
    if setting("recall") == "on":
        hits = cards_search(text.prose[:_NEAR_QUERY_CHARS], scope=caller.scope, limit=_NEAREST).hits
    if not hits:
        return Reply("", facts=[])
    marks = marks_of((hit.card for hit in hits), caller.scope)
    fitting = hits_fit(hits, setting("recall_max_chars"), marks)
    how = "`--replaces ID`" if caller.surface == "cli" else "`replaces` set to its id"
    entries = "\n".join(shown.entry(marks) for shown in fitting)
    words = (
        f"\nThe nearest approved cards:\n{entries}\nIf yours changes one of them, propose that "
        f"card's whole new text with {how}; the edit takes the place of {proposal_id}. "
        "Otherwise do nothing."
    )
    cards = [(shown.hit.card, shown.text) for shown in fitting]
    query = f"nearest to {proposal_id}"
    delivery_record(kind="recall", caller=caller, text=words, cards=cards, query=query)
    return Reply(words, facts=[shown.facts(marks) for shown in fitting])


def _dated_marks(cards: list[LiveCard], caller: Caller) -> Marks:
    marks, days = marks_of(cards, caller.scope), approval_days([card.revision for card in cards])
    return {n: mark._replace(approved=days.get(n, "")) for n, mark in marks.items()}


def _reply(answer: Answer, form: Form, *, explain: bool) -> Reply:
    facts = [
        shown.facts(answer.marks) | ({"explain": match_json(shown.hit.match)} if explain else {})
        for shown in answer.shown
    ]
    if form == "json":
        caveat = answer.found.ranking.caveat if answer.found else RECALL_IS_OFF
        remark = "\n".join(filter(None, [caveat, answer.namesake, age_line()]))
        return Reply(json.dumps(facts, ensure_ascii=False), facts=facts, remark=remark)
    text = answer_text(answer)
    if explain and answer.found:
        text += f"\n\n{explanation_text(answer.found)}"
    return Reply(reveal(text) if form == "terminal" else text, facts=facts)


def card_text(card: LiveCard, mark: Mark = NO_MARK) -> str:
    facts = card.text._replace(context="").details
    about = "; ".join(f"{name}: {', '.join(values)}" for name, values in facts.items() if values)
    return mark.after(f"{entry(card.id, card.text.in_context)}\n({about})")


def card_read(
    card_id: str, *, caller: Caller, form: Form = "agent", all_projects: bool = False
) -> str:
    card = card_require(card_id, caller=caller, all_projects=all_projects)
    mark = _dated_marks([card], caller)[card.revision]
    if form == "json":
        standing = {"core": card.core, "stale": mark.is_stale, "approved": mark.approved}
        text = json.dumps({"id": card.id, **card.text._asdict(), **standing}, ensure_ascii=False)
    else:
        text = reveal(card_text(card, mark)) if form == "terminal" else card_text(card, mark)
        text += age_line() and f"\n({age_line()})"
    delivery_record(kind="read", caller=caller, text=text, cards=[(card, card.text.in_context)])
    return text


def card_require(card_id: str, *, caller: Caller, all_projects: bool = False) -> LiveCard:
    card = live_card(id_parse(card_id), None if all_projects else caller.scope)
    if card is None:
        raise Refusal(
            f"No approved card here has the id {id_parse(card_id)}; take an id from a recall "
            "(a proposal can't be used before a person approves it)."
        )
    return card


def hits_fit(hits: list[Hit], budget: int, marks: Marks | None = None) -> list[Shown]:
    """Cut between cards, and always give the best one."""
    shown: list[Shown] = []
    for hit in hits:
        one = Shown(hit, _whole_or_passage(hit))
        budget -= len(one.entry(marks or {})) + 1
        if budget < 0 and shown:
            break
        shown.append(one)
    return shown


def _whole_or_passage(hit: Hit) -> str:
    text = hit.card.text
    words = card_words(text, hit.match.passage, _WHOLE_CARD_CHARS)
    return f"{words}\n(For {', '.join(text.paths)})" if text.paths else words


def _local_first(found: Found, folder: str, limit: int) -> Found:
    """Cards for the part of the project that the caller is in lead, and those for others trail."""

    def place(hit: Hit) -> int:
        paths = hit.card.text.paths
        return 0 if is_at(paths, folder) else 2 if is_elsewhere(paths, folder) else 1

    return found._replace(hits=sorted(found.hits, key=place)[:limit])
