"""The block of AGENTS.md that repeats a project's cards, for agents that run without memvet."""

import os
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from base.errors import Refusal
from base.files import write_atomically
from memory.cues import folded
from memory.text import CardText
from transfer.importing.outline import code_spans

NAME = "AGENTS.md"
_MAX_BYTES = 8 * 2**20
_BEGIN = "<!-- memvet:begin (`memvet publish` writes this block, and replaces edits to it) -->"
_END = "<!-- memvet:end -->"
_MARK = re.compile(
    r"(?<![^\n\r\ufeff])[ \t]*<!--[ \t]*memvet:(begin|end)\b[^\n\r]*?-->", re.IGNORECASE
)
_NEWLINE = re.compile(r"\r\n?|\n")
_ITEM = re.compile(r"^[-*+] .*(?:\n++  .*)*", re.MULTILINE)


class Rules(NamedTuple):
    """What the block is made from. Only words that this person approved are ever added to it."""

    agreed: Sequence[CardText] = ()
    disputed: Sequence[CardText] = ()  # approved, but someone has changed or removed their files
    others: Sequence[CardText] = ()  # in files, and not approved for publishing here
    has_unread: bool = False  # some file can't be read
    former: Callable[[], Iterable[CardText]] = tuple  # reads every wording ever approved here


class Update(NamedTuple):
    """A change to the file that is ready to be written."""

    path: Path
    data: bytes

    def write(self) -> None:
        self.path.touch()  # so that a new file gets the usual mode
        write_atomically(self.path, self.data)


def without_block(text: str) -> str:
    """Blank out the block, so that the other lines keep their numbers."""
    start, end = _span(text) or (0, 0)
    return text[:start] + re.sub(r"[^\n\r]+", "", text[start:end]) + text[end:]


def block_update(root: Path, rules: Rules, *, create: bool) -> Update | None:
    """Work out the file's new content. None if it is current, or has no block and gets none."""
    path = root / NAME
    try:
        old = _read(path, root, is_wanted=create)
        if not ((span := _span(old)) or create):
            return None
        new = _with_block(old, span, rules)
        _span(new)  # refuses a block that landed inside an open code fence
    except Refusal as refusal:
        raise Refusal(f"{NAME} was not changed. {refusal}") from None
    return Update(path, new.encode()) if new != old else None


def _with_block(old: str, span: tuple[int, int] | None, rules: Rules) -> str:
    newline = first[0] if (first := _NEWLINE.search(old)) else "\n"
    if span:
        before, block, after = old[: span[0]], old[span[0] : span[1]], old[span[1] :]
    else:
        gap = 1 if old.endswith(("\n", "\r")) else 2 if old.lstrip("\ufeff") else 0
        before, block, after = old + newline * gap, "", newline
    items = sorted(_items(rules, _NEWLINE.sub("\n", block), rest=before + after))
    block = "\n".join([_BEGIN, "", "## Project rules", "", *items, "", _END])
    return before + block.replace("\n", newline) + after


def _items(rules: Rules, block: str, *, rest: str) -> set[str]:
    """This person's rules, and those in the block that stand for teammates' files."""
    said = {folded(line).lstrip("-*+ ") for line in rest.splitlines()}

    def due(cards: Iterable[CardText]) -> set[str]:
        return {_rule(card) for card in cards if not (card.has_ended or _is_in(card, said))}

    present = {_gist(item): item for item in _ITEM.findall(block)}
    others = set(map(_gist, due(rules.others)))
    kept = others | set(map(_gist, due(rules.disputed)))
    if rules.has_unread or others - present.keys():  # any rule that we don't know may be for it
        known = (_gist(_rule(card)) for card in chain(rules.former(), rules.others))
        kept |= present.keys() - set(known)
    own = due(rules.agreed if block else [*rules.agreed, *rules.disputed])
    return own | {present[gist] for gist in (kept & present.keys()) - set(map(_gist, own))}


def _gist(item: str) -> str:
    """A list item, however a formatter has wrapped it."""
    return " ".join(item.split()[1:])


def _read(path: Path, root: Path, *, is_wanted: bool) -> str:
    """The file's text. One that we could not write counts as empty, unless a block is wanted."""
    if not os.path.lexists(path):
        return ""
    if not (path.is_file() and path.resolve().is_relative_to(root.resolve())):
        fault = "It is not an ordinary file, or is a link that leads out of the project."
    elif path.stat().st_size > _MAX_BYTES:
        fault = f"It is over {_MAX_BYTES // 2**20} MB."
    else:
        text = path.read_bytes().decode(errors="surrogateescape")
        if not re.search("[\0\udc80-\udcff]", text):
            return text
        fault, is_wanted = "Save it as UTF-8 first.", is_wanted or "memvet:begin" in text
    if is_wanted:
        raise Refusal(fault)
    return ""


def _span(text: str) -> tuple[int, int] | None:
    if not (marks := list(_marks(text))):
        return None
    if [mark[1].lower() for mark in marks] != ["begin", "end"]:
        raise Refusal("It needs one `memvet:begin` line, and one `memvet:end` line after that.")
    return marks[0].start(), marks[1].end()


def _marks(text: str) -> Iterator[re.Match[str]]:
    """Those outside code, where a mark is only being shown."""
    if not (marks := list(_MARK.finditer(text))):
        return
    starts = [newline.end() for newline in _NEWLINE.finditer(text)]
    code: dict[int, range] = {}
    # The line that is added is code only if a fence was left open.
    for span in code_spans(text.removeprefix("\ufeff") + "\n\n."):
        code |= dict.fromkeys(span, span)
    for mark in marks:
        if not (lines := code.get(bisect(starts, mark.start()))):
            yield mark
        elif len(starts) + 1 in lines[:-1]:
            raise Refusal(f"Close the code fence that opens on line {lines[0] + 1}.")


def _is_in(card: CardText, said: set[str]) -> bool:
    """Whether the rest of the file has every line of the card, as when it was imported from it."""
    lines = filter(str.strip, card.body.splitlines())
    return all(folded(line).lstrip("-*+ ") in said for line in lines)


def _rule(card: CardText) -> str:
    """The card as a list item. Its own lines are indented, and none can pass for our marks."""
    facts = (
        f"For {', '.join(f'`{glob}`' for glob in card.paths)}." if card.paths else "",
        card.until and f"Until {card.until}.",
    )
    words = "\n".join(filter(None, [card.in_context, *facts]))
    words = re.sub(r"(?i)<(?=!--\s*memvet:)", "&lt;", words)
    first, *rest = words.splitlines()
    return "\n".join([f"- {first}", *(line and f"  {line}" for line in rest)])
