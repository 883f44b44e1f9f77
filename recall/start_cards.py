"""Choosing the cards that a session starts with, and summing up the rest by topic."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from base.config import setting
from base.identity.git_files import small_text
from base.scope import Scope
from base.text.unreviewed import defuse_tags
from memory.cues import folded, glob_folder
from memory.live import LiveCard, core_cards, live_count, live_revisions
from memory.stale_marks import Mark
from recall.queries import Standing, standings

_CONSIDERED = 1000  # cards; an older one that nobody voted on still comes as a reminder
_READ, _SAMPLE = 150, 60
_FRAME_CHARS, _CARD_FRAME_CHARS = 450, 12
_INDEX_CHARS = 450
_LASTING_KINDS = ("preference", "mistake", "decision")


class Start(NamedTuple):
    core: list[LiveCard]
    others: list[LiveCard] = []
    topics: str = ""  # a sentence on the cards that were left out
    is_whole: bool = False


def start_of(scope: Scope, rules_files: Sequence[Path] = (), max_chars: int | None = None) -> Start:
    """Core; then all other cards if they fit, else the most valuable and an index of the rest."""
    core = core_cards(scope)
    budget = setting("start_max_chars")
    room = (budget if max_chars is None else min(budget, max_chars)) - _FRAME_CHARS - _size(core)
    if room <= 0 or setting("recall") == "off":
        return Start(core)
    considered = standings(scope, limit=_CONSIDERED)
    known = {standing.revision: standing for standing in _worth_reading(considered)}
    live = live_revisions(list(known), scope)
    cards = [live[revision] for revision in known if revision in live]
    imported = [card for card in cards if known[card.revision].is_imported]
    read = folded(" ".join(map(small_text, rules_files))) if imported else ""
    loaded = {card.id for card in imported if read and _is_in(card, read)}
    cards = [card for card in cards if card.id not in loaded]
    beyond = live_count(scope) - len(core) - len(known) if len(considered) > _READ else 0
    if not beyond and _size(cards) <= room:
        return Start(core, cards[::-1], is_whole=not loaded)
    chosen: dict[str, LiveCard] = {}
    room -= _INDEX_CHARS
    for card in sorted(cards, key=lambda card: -_worth(card, known[card.revision])):
        if _worth(card, known[card.revision]) > 0 and (size := _size([card])) <= room:
            chosen[card.id], room = card, room - size
    rest = [card for card in cards if card.id not in chosen]
    index = _index(rest, len(rest) + beyond) if room >= 0 else ""
    return Start(core, [*chosen.values()], index)


def _worth_reading(considered: list[Standing]) -> list[Standing]:
    """All of a few. Of many, the likeliest to be sent, and a spread of the rest for the topics."""
    if len(considered) <= _READ:
        return considered
    likely = (s for s in considered if s.votes > 0 or not s.is_imported)
    best = sorted(likely, key=lambda s: -s.votes - s.sightings)[: _READ - _SAMPLE]
    return [*dict.fromkeys([*best, *considered[:: len(considered) // _SAMPLE]])]


def _worth(card: LiveCard, standing: Standing) -> float:
    """Nothing for one that will come by its paths, or that is one of a file's hundreds of rules."""
    text = card.text
    if text.paths or (standing.is_imported and standing.votes <= 0):
        return 0
    worth = 1 + standing.votes + min(standing.sightings - 1, 3) + (text.kind in _LASTING_KINDS)
    return worth / (2 if text.commands or text.errors else 1) / (1 + len(text.in_context) / 500)


def _size(cards: Iterable[LiveCard]) -> int:
    size, reaches = 0, set()
    for card in cards:
        size += len(card.text.in_context) + _CARD_FRAME_CHARS + 90 * bool(card.text.files)
        size += len(Mark(until=card.text.until).after(""))
        reaches.add(card.text.paths)
    return size + sum(len(", ".join(paths)) + _CARD_FRAME_CHARS for paths in reaches if paths)


def _index(cards: list[LiveCard], total: int) -> str:
    """Every topic is a card's own words, so this too was approved."""
    line = f"{total:,} more cards come when your work touches them, or by memory_recall. Topics:"
    for topic, _ in Counter(map(_topic, cards)).most_common(60):
        if len(line) + len(topic) + 2 <= _INDEX_CHARS:
            line += f" {topic},"
    return defuse_tags(f"{line[:-1]}.")


def _topic(card: LiveCard) -> str:
    """Its folder, else its first tag, else its first heading, else its kind."""
    text = card.text
    if text.paths:
        return "/".join(glob_folder(text.paths[0]).split("/")[:2]) or text.paths[0]
    heading = re.match(r"([^\n:›]{3,40}?)(?: ›|:)", text.in_context)
    return " ".join((text.tags[0] if text.tags else heading[1] if heading else text.kind).split())


def _is_in(card: LiveCard, read: str) -> bool:
    """Goes by the card's ending, since an import puts the file's headings in front."""
    last = card.text.body.rpartition("\n")[2]
    ending = folded(last.rpartition(": ")[2] if len(last) < 120 else last).lstrip("-* ")[-80:]
    return (ending if len(ending) > 15 else folded(card.text.body)[-40:]) in read
