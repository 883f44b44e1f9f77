"""Finding the live cards that a moment is about: by their cues, and by their words.

docs/reference/delivery.md gives the reasons for these numbers. No model is loaded here.
"""

import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from base.scope import Scope
from base.shell import program_name
from base.text.terms import query_terms
from memory.cues import Cue, folded, glob_folder, words_of
from memory.index import index_read
from memory.live import LiveCard, live_revisions
from recall.moment import Moment, Work, clipped
from recall.queries import (
    Worded,
    cues_keyed,
    live_sizes,
    path_cues_of,
    revisions_cued,
    revisions_worded,
)

_CANDIDATES = 40
_NARROW_CHARS = 1200  # a glob whose cards come to more is a place, and its cards compete by words
_IN_PLACE, _PLACE_SCORE = 1.4, 0.5
_ORDER, _PROHIBITION = 1.3, 1.2
_QUOTED_CODE = 1.5
_USUAL_CHARS = 250
_ORDERS = {"never", "always", "must", "don", "avoid", "only", "prefer", "should", "use", "no"}
_PROHIBITIONS = {"never", "must", "not", "don", "avoid", "instead", "rather"}
_NO_WORDS = Worded(0, 0, [])


class Find(NamedTuple):
    card: LiveCard
    score: float
    cue: Cue | None  # one of its own that matched
    is_sure: bool  # that cue is reason enough to send it
    passage: int = 0
    terms: list[str] = []  # those of the moment that it has; for quoted code, that code
    is_quoted: bool = False

    @property
    def why(self) -> str:
        if self.cue:
            return f"{self.cue.kind}: {self.cue.text}"
        return f"words: {', '.join(self.terms[:5])}" if self.terms else "meaning"


class Search(NamedTuple):
    moment: Moment
    work: Work
    clues: Mapping[str, float]
    scope: Scope
    nearby: Collection[str]  # files that the session touched lately
    sent: Collection[int]  # revisions that may not be found
    started_with: Collection[int]  # revisions that only a cue may find


def cards_find(search: Search) -> tuple[list[Find], dict[str, float]]:
    """The finds, best first, and the rarity of each term that any card has."""
    cued, worded, rarity = index_read(lambda index: _look_up(index, search))
    sizes = live_sizes({*worded, *(r for found in cued.values() for r in found)}, search.scope)
    cues: dict[int, tuple[Cue, bool]] = {}
    for cue, revisions in cued.items():
        is_sure = cue.kind != "path" or sum(sizes.get(r, 0) for r in revisions) <= _NARROW_CHARS
        cues |= {r: (cue, is_sure) for r in revisions if is_sure or r not in cues}
    scores = {
        revision: worded.get(revision, _NO_WORDS).score + _PLACE_SCORE * (revision in cues)
        for revision in sizes
        if revision not in search.sent and (revision in cues or revision not in search.started_with)
    }
    best = sorted(scores, key=lambda r: (r in cues and cues[r][1], scores[r]), reverse=True)
    moment = search.moment
    seen = "\n".join(
        [moment.prompt, moment.command, *search.work.paths, moment.text, moment.output]
    )
    finds = []
    for revision, card in live_revisions(best[:_CANDIDATES], search.scope).items():
        _, passage, terms = worded.get(revision, _NO_WORDS)
        code, worth = _quoted(card.text.in_context, clipped(seen), rarity)
        score = (scores[revision] + _QUOTED_CODE * worth) * _manner(card.text.in_context)
        own = [term for term in terms if search.clues[term]]
        own_cue, is_sure = cues.get(revision, (None, False))
        finds.append(
            Find(card, score, own_cue, is_sure, passage, [code, *own] if code else own, bool(code))
        )
    return sorted(finds, key=lambda find: (find.is_sure, find.score), reverse=True), rarity


def is_elsewhere(globs: Collection[str], folder: str) -> bool:
    """Whether a card with these paths can't be about work in a folder, or anywhere beneath it."""
    places = (f"{glob_folder(glob)}/".lstrip("/") for glob in globs)
    here = f"{folder}/".lstrip("/")
    return bool(globs) and not any(here.startswith(p) or p.startswith(here) for p in places)


def is_at(globs: Collection[str], folder: str) -> bool:
    """Whether a card with these paths is meant for the part of the project that has the folder."""
    return any(place and f"{folder}/".startswith(f"{place}/") for place in map(glob_folder, globs))


def _look_up(
    index: sqlite3.Connection, search: Search
) -> tuple[dict[Cue, list[int]], dict[int, Worded], dict[str, float]]:
    work = search.work
    touched = _path_cues(index, work.paths)
    worded, rarity = revisions_worded(index, search.clues)
    # A command that names no file is about where it runs, and what the session has been touching.
    around = touched
    if not (work.paths and not work.commands):
        around = touched | _path_cues(index, [*search.nearby, f"{work.folder}/_".lstrip("/")])
    for revision, own in path_cues_of(index, worded).items():
        if any(cue in around for cue in own):
            worded[revision] = worded[revision]._replace(score=worded[revision].score * _IN_PLACE)
        elif not search.moment.prompt:  # a prompt seldom says where the work will be
            del worded[revision]
    matched = touched | dict(_command_cues(index, search)) | dict(_error_cues(index, search))
    return {cue: revisions_cued(index, number) for number, cue in matched.items()}, worded, rarity


def _path_cues(index: sqlite3.Connection, paths: Collection[str]) -> dict[int, Cue]:
    split = [path.split("/") for path in paths]
    folders = {"/".join(parts[: n + 1]) for parts in split for n in range(len(parts))}
    keyed = cues_keyed(index, "path", folders) if paths else {}
    return {n: cue for n, cue in keyed.items() if any(_fits(cue, path) for path in paths)}


def _fits(cue: Cue, path: str) -> bool:
    """Compiling a pattern is slow, so a plain folder needs none, and an ending is tried first."""
    if cue.key and cue.text.strip("/").removesuffix("/**") == cue.key:
        return f"{path}/".startswith(f"{cue.key}/")
    ending = re.split(r"[*?\]}\\/]", cue.text.rstrip("/"))[-1]
    return ending in path and bool(re.match(cue.pattern, path))


def _command_cues(index: sqlite3.Connection, search: Search) -> Iterator[tuple[int, Cue]]:
    if command := clipped(search.moment.command):
        names = {*re.findall(r"[\w.+-]+", command)}
        names |= {*map(program_name, names)}
        for number, cue in cues_keyed(index, "command", names).items():
            has_words = all(word in command for word in cue.text.split()[1:] if word.isalnum())
            if has_words and any(r not in search.sent for r in revisions_cued(index, number)):
                from base.shell.matching import command_runs  # late: only now is the parser needed

                if command_runs(command, cue.text, through_runners=True):
                    yield number, cue


def _error_cues(index: sqlite3.Connection, search: Search) -> Iterator[tuple[int, Cue]]:
    """In any command's output, since a pipe hides a failure; but not in a search for the words."""
    moment = search.moment
    said = moment.prompt or (moment.output if search.work.commands or not moment.command else "")
    if said := folded(clipped(said)):
        keyed = cues_keyed(index, "error", set(words_of(said)))
        yield from ((number, cue) for number, cue in keyed.items() if cue.pattern in said)


def _quoted(body: str, seen: str, rarity: Mapping[str, float]) -> tuple[str, float]:
    """The rarest of a card's `code` that the moment has to the letter, and its worth."""
    best = ("", 0.0)
    for code in body.split("`")[1::2][:50]:
        if 3 <= len(code) <= 80 and _has_whole(seen, code):
            worth = min(1.5, sum(rarity.get(term, 0) for term in query_terms(code)))
            best = max(best, (code, worth), key=lambda pair: pair[1])
    return best[0], best[1] * (_USUAL_CHARS / max(_USUAL_CHARS, len(body))) ** 0.5


def _has_whole(text: str, code: str) -> bool:
    """Whether it is there other than as part of a longer word."""
    pieces = text.split(code, 20)
    return any(
        not (code[0].isalnum() and before[-1:].isalnum())
        and not (code[-1].isalnum() and after[:1].isalnum())
        for before, after in pairwise(pieces)
    )


def _manner(prose: str) -> float:
    """A short order is worth more for its length than a long description is."""
    words = set(words_of(prose[:2000].lower()))
    tone = (_ORDER if words & _ORDERS else 1) * (_PROHIBITION if words & _PROHIBITIONS else 1)
    return float(tone * (_USUAL_CHARS / min(2000, max(50, len(prose)))) ** 0.2)
