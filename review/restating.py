"""Noticing that a user had to say again what a live card says, and counting it on the card."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Min, Q
from django.utils import timezone

from base.scope import Scope
from base.text.limits import LIMITS
from base.text.quotes import quote_span
from base.text.terms import query_terms
from history.refs import ref_parse
from ledger.caller import Caller
from ledger.models import DeliveredCard, Delivery, Repeat
from ledger.totals import day_start
from memory.models import Card
from memory.revisions import passage_of, revision_texts
from memory.search import live_pool
from memory.text import CUES, CardText, under
from memory.word_matches import WordMatches
from review.drafts import Draft
from review.evidence import Support
from review.models import Proposal
from review.relations.judge import is_restated, words_of

DISTILLER = "distill"  # the client that distillation proposes as

_NOT_SAID = ("import", "mirror", "web", "tui")  # the surfaces of files, and of reviewers
_LONGEST_CHARS = 1000  # of a rewording that can be judged surely
_CANDIDATES = 10
_MOST_TERMS = 64
_TELLING_TERMS = 12  # a rewording has nearly all of a card's terms, so the rarest lead to it
_SAME_TURN = timedelta(minutes=15)  # from a user's words to their agent's proposal
_SAME_PROMPT = timedelta(seconds=2)  # between a prompt's hook and its record in a transcript
# No session, or the id that an MCP server makes up when its client names none.
STAND_IN = r"^([0-9a-f]{16})?$"


class Saying(NamedTuple):
    """Where and when a user said something."""

    session: str
    time: datetime
    words: str
    source: str = ""  # of the transcript that has it, if one does


def card_restated(draft: Draft, caller: Caller) -> Card | None:
    """The live card that a new draft surely rewords, adding nothing. Call outside a write."""
    if draft.replaces or caller.surface in _NOT_SAID or len(draft.body) > _LONGEST_CHARS:
        return None
    text = draft.text()
    near = _revisions_near(text.body, caller.scope, rarest=_TELLING_TERMS)
    texts = revision_texts(near) if near else {}
    cards = _live_cards([revision for revision in near if _says_all(texts[revision], text)])
    return next((card for card in cards if not (draft.is_global and card.project)), None)


def cards_near(words: str, scope: Scope) -> list[Card]:
    """The live cards that share most words with a text, best first."""
    return _live_cards(_revisions_near(words, scope))


def _revisions_near(words: str, scope: Scope, rarest: int | None = None) -> list[int]:
    found = WordMatches(query_terms(words)[:_MOST_TERMS], live_pool(scope), rarest=rarest)
    return [passage_of(key)[0] for key in found.best()[:_CANDIDATES]]


def _live_cards(revisions: list[int]) -> list[Card]:
    cards = Card.objects.live().with_text().filter(revision__in=revisions) if revisions else ()
    return sorted(cards, key=lambda card: revisions.index(card.revision_id or 0))


def _says_all(card: CardText, new: CardText) -> bool:
    return (
        new.guard <= card.guard
        and new.until in ("", card.until)
        and all({*getattr(new, name)} <= {*getattr(card, name)} for name in (*CUES, "files"))
        and (not new.has_own_title or words_of(new.title) <= words_of(card.prose))
        and any(is_restated(under(new.context, new.body), said) for said in _readings(card))
    )


def _readings(card: CardText) -> set[str]:
    """The card under its heading, and alone too if the heading only names a topic."""
    whole = under(card.context, card.body)
    return {whole} if LIMITS.search(card.context) else {whole, card.body}


def saying_behind(draft: Draft, support: Support, caller: Caller) -> Saying | None:
    """What the user said that led to a proposal. None if the words are not a user's."""
    if caller.surface in _NOT_SAID or draft.retire or not draft.body:
        return None
    now = timezone.now()
    if quoted := support.quoted:
        ref = ref_parse(quoted.ref)
        is_this_turn = re.match(STAND_IN, caller.session) and quoted.time > now - _SAME_TURN
        if ref.session == caller.session or quoted.ref in draft.evidence or is_this_turn:
            saying = Saying(ref.session, quoted.time, draft.quote, ref.source)
            return saying if quoted.speaker == "user" else None
    if caller.client == DISTILLER:  # without the record, it may have been said at any time
        return None
    return Saying(caller.session, now, draft.quote or draft.body)


def repeat_count(card: Card, saying: Saying, caller: Caller) -> bool:
    """Count a saying on the card, once for a session. Returns whether it is a repeat at all.

    Call inside `writing()`, having drained the ledger's spool.
    """
    if not _is_repeat(card, saying, caller):
        return False
    counted = card.repeats.filter(session=saying.session)
    if not saying.session:  # a shell's day stands for its session
        counted = counted.filter(time__gte=day_start(timezone.localdate()))
    if counted.exists():
        return True
    # An agent that couldn't name its session may have proposed these very words.
    unplaced = card.repeats.filter(
        session__regex=STAND_IN,
        project__in=caller.scope.keys,
        time__range=(saying.time, saying.time + _SAME_TURN),
    )
    repeat = (unplaced.first() if saying.source else None) or Repeat(card=card)
    repeat.revision_id, repeat.project = card.revision_id or 0, caller.scope.key
    repeat.client = repeat.client or (
        saying.source if caller.client == DISTILLER else caller.client
    )
    repeat.session, repeat.time = saying.session, saying.time
    repeat.was_sent = _was_sent(card, saying)
    repeat.save()
    return True


def _is_repeat(card: Card, saying: Saying, caller: Caller) -> bool:
    """Whether it came after the words were approved, in a session that did not propose them."""
    same_words = Q(revision__fingerprint=card.revision and card.revision.fingerprint)
    approvals = card.proposals.filter(same_words, status=Proposal.Status.APPROVED)
    approved = approvals.aggregate(first=Min("decided_at"))["first"]
    origins = card.proposals.filter(
        Q(action=Proposal.Action.CREATE) | same_words, created_at__lte=approved or saying.time
    )
    sessions = {saying.session, caller.session} - {""}
    is_later = approved is not None and saying.time >= approved
    return is_later and not origins.filter(session__in=sessions).exists()


def _was_sent(card: Card, saying: Saying) -> bool | None:
    """Whether the session had the card by then. What came with the correction came too late."""
    if not saying.session:
        return None
    before = Delivery.objects.filter(session=saying.session, time__lte=saying.time)
    sent = before.filter(id__in=DeliveredCard.objects.filter(card=card).values("delivery"))
    for kind, time, prompt in sent.values_list("kind", "time", "query").iterator():
        is_correction = kind == Delivery.Kind.PROMPT and (
            (saying.source and time > saying.time - _SAME_PROMPT)
            or quote_span(saying.words, prompt)
            or is_restated(prompt, card.text.body)
        )
        if not is_correction:
            return True
    return None if re.match(STAND_IN, saying.session) else False
