"""The server's side of a replica: the approved cards that changed since a laptop last asked.

The audit log says which cards changed, and each is sent as it stands now. So a card may be sent
twice, but is never missed, and the pages of one answer need no common snapshot.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Min, Q, QuerySet
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from base.database import explain, schema_version, time_stored
from ledger.models import Feedback
from memory.models import Card, Citation, FileVersion, Project, ProjectName
from review.models import AgentToken, AuditEntry, Proposal
from review.signin import public
from review.tokens import token_authenticate

PAGE_CARDS, _PAGE_BYTES = 1000, 4_000_000
# Read along with the token, so that a check which finds nothing new is one query.
_HEAD = {
    "seq": "SELECT max(seq) FROM audit_log",
    "hash": "SELECT hash FROM audit_log ORDER BY seq DESC LIMIT 1",
    "vote": "SELECT max(id) FROM ledger_feedback",
    "names": "SELECT count(*) FROM memory_projectname",
}


class Cursor(NamedTuple):
    """How far a replica has followed. A laptop sends it back unread."""

    seq: int
    hash: str  # of that audit row, which a restored server lacks
    vote: int  # the last one's id: neither votes nor projects' names are in the audit log
    names: int
    projects: list[str]  # the token's
    reach: list[str]  # all the names of those; none means every project


@public
@csrf_exempt
@require_POST
def feed(request: HttpRequest) -> JsonResponse:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    try:
        token = token_authenticate(secret.strip(), **_HEAD) if scheme == "Bearer" else None
        if token is None:
            refusal = {"error": "The token is missing, wrong or revoked.", "revoked": True}
            return JsonResponse(refusal, status=401)
        if (asked := _request_parse(request.body)) is None:
            return JsonResponse({"error": "Send a `cursor` and an `after` as JSON."}, status=400)
        return JsonResponse({"result": _answer(token, *asked)})
    except Exception as error:
        if message := explain(error):
            return JsonResponse({"error": message}, status=503)
        raise


def _request_parse(body: bytes) -> tuple[Cursor | None, str] | None:
    """A cursor that this release can't read counts as none, and brings every card."""
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        return None
    match asked:
        case {"after": str(after), **rest} if after.isprintable():
            match rest.get("cursor"):
                case [int(seq), str(row), int(vote), int(names), list(projects), list(reach)]:
                    if 0 <= seq < 2**31 and 0 <= vote < 2**63:
                        return Cursor(seq, row, vote, names, projects, reach), after
            return None, after
    return None


def _answer(token: AgentToken, known: Cursor | None, after: str) -> dict[str, Any]:
    head = vars(token)
    now = Cursor(head["seq"], head["hash"], head["vote"] or 0, head["names"], token.projects, [])
    if known and known._replace(reach=[]) == now:
        return {"cursor": known}
    schema_version()  # refuses once a newer memvet has upgraded the store under us
    names, reach = _names(token.projects)
    if known and not _leads_here(known, reach):
        known = None
    live = Card.objects.live().filter(_within(reach, "project__key") | Q(project=None))
    answer: dict[str, Any] = {"cursor": now._replace(reach=reach), "whole": known is None}
    if known:
        logged = AuditEntry.objects.filter(seq__gt=known.seq)
        voted = Feedback.objects.filter(id__gt=known.vote).values("card")
        live = live.filter(Q(id__in=logged.values("card")) | Q(id__in=voted))
    if not after:
        answer |= {"names": names, "waiting": _waiting(reach)}
        if known:
            had = _ever_readable(logged, reach)
            answer["changed"] = sorted(had)
            answer["erased"] = bool(had) and not had.isdisjoint(
                logged.filter(action="erase").values_list("card", flat=True)
            )
    return answer | _page(live.filter(id__gt=after), reach)


def _leads_here(known: Cursor, reach: list[str]) -> bool:
    logged = AuditEntry.objects.filter(seq=known.seq).values_list("hash", flat=True)
    return known.reach == reach and known.hash == logged.first()


def _names(projects: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The key for each name of the token's projects, and its reach."""
    keys = {key: key for key in (*projects, *Project.objects.values_list("key", flat=True))}
    keys |= dict(ProjectName.objects.values_list("name", "project"))
    if not projects:
        return keys, []
    own = {keys[name] for name in projects}
    names = {name: key for name, key in keys.items() if key in own}
    return names, sorted(names)


def _within(reach: list[str], field: str) -> Q:
    return Q(**{f"{field}__in": reach}) if reach else Q(**{f"{field}__isnull": False})


def _ever_readable(logged: QuerySet[AuditEntry], reach: list[str]) -> set[str]:
    """The cards in those rows that this token could once read. It learns of no others."""
    rows = AuditEntry.objects.filter(card__in=logged.exclude(card="").values("card"))
    rows = rows.filter(_within(reach, "scope") | Q(scope=""), state=Card.State.LIVE)
    return set(rows.values_list("card", flat=True))


def _waiting(reach: list[str]) -> list[tuple[str, int, str]]:
    """How many proposals wait in each project, and since when."""
    key = "card__project__key"
    waiting = Proposal.objects.waiting().filter(_within(reach, key) | Q(card__project=None))
    rows = waiting.values_list(key).annotate(Count("id"), Min("created_at"))
    return [(project or "", number, time_stored(oldest)) for project, number, oldest in rows]


def _page(live: QuerySet[Card], reach: list[str]) -> dict[str, Any]:
    """The next cards by id, and the id to go on `after` if there may be more."""
    cards: dict[str, dict[str, Any]] = {}
    size, after = 0, ""
    rows = live.select_related("revision", "project").order_by("id")[:PAGE_CARDS]
    for number, card in enumerate(rows.iterator(100), 1):
        if card.is_intact:
            cards[card.id] = _card_json(card)
            size += len(json.dumps(cards[card.id]))
        if number == PAGE_CARDS or size > _PAGE_BYTES:
            after = card.id
            break
    if cards:  # most checks bring none
        _standing_add(cards, reach)
        _citations_add(cards, reach)
    return {"cards": list(cards.values()), "after": after}


def _card_json(card: Card) -> dict[str, Any]:
    assert card.revision
    return {
        "id": card.id,
        "project": card.scope_key,
        "revision": card.revision_id,
        "digest": card.digest,
        "salt": card.revision.salt,
        "text": {name: value for name, value in card.text._asdict().items() if value},
        "core": card.core,
        "core_position": card.core_position,
        "changed_at": time_stored(card.changed_at),
        "approved_at": None,
        "origin": "",
        "imported": True,
        "sightings": 1,
        "votes": 0,
        "citations": [],
    }


def _standing_add(cards: dict[str, dict[str, Any]], reach: list[str]) -> None:
    """What the start block ranks by, the day of approval, and where a card was first proposed."""
    proposals = Proposal.objects.filter(card__in=cards).order_by("-created_at")
    fields = "card", "revision", "status", "decided_at", "surface", "sightings", "origin__key"
    for card_id, revision, status, time, surface, seen, origin in proposals.values_list(*fields):
        card = cards[card_id]
        card["imported"] &= surface == "import"
        card["sightings"] = max(card["sightings"], seen)
        card["origin"] = origin if origin in reach or not reach else ""
        if revision == card["revision"] and status == Proposal.Status.APPROVED:
            card["approved_at"] = time_stored(time)
    votes = Feedback.objects.filter(card__in=cards).values_list("card", "useful")
    for card_id, useful, number in votes.annotate(Count("id")):
        cards[card_id]["votes"] += number if useful else -number


def _citations_add(cards: dict[str, dict[str, Any]], reach: list[str]) -> None:
    """The hashes of the versions that each cited file is known in, and never its content."""
    citing = {card["revision"]: card for card in cards.values() if "files" in card["text"]}
    citations = Citation.objects.filter(_within(reach, "project"), revision__in=citing)
    versions = defaultdict(list)
    known = FileVersion.objects.filter(citation__in=citations).order_by("id")
    for citation, *version in known.values_list("citation", "path", "digest", "exact", "size"):
        versions[citation].append(version)
    for c in citations:
        citing[c.revision_id]["citations"].append([c.cited, c.project, c.path, versions[c.id]])
