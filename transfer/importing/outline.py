"""A Markdown file as blocks of text, each under its headings and inside its tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt

from memory.text import MAX_TITLE_CHARS

_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
_FENCE_FINDER = MarkdownIt("commonmark").disable(["inline", "reference", "html_block"])
_BULLET = re.compile(r" *[-*+][ \t]{0,4}")
_TAG_LINE = re.compile(r"([ \t]*)<(/?)([^\W\d][\w.-]*)(\s[^<>]{0,300})?>\s*")
_LAYOUT_TAGS = {"div", "p", "center", "section", "details", "summary", "pre", "table", "ul", "ol"}
_DEEPEST_TAG = 8
_NOT_A_RULE = re.compile(
    r"This file provides guidance to [^\n]* this repository\.|<!--(?:(?!-->).)*-->", re.DOTALL
)


@dataclass
class Block:
    kind: str  # markdown-it's name for it, "tag" or "end" for a tag's lines, or the caller's own
    line: int
    text: str
    end: int = 0  # its last line
    lead: str = ""  # of a card: the words that led into its list
    level: int = 0  # of a heading
    items: list["Block"] = field(default_factory=list)  # of a list of bullets


def blocks_of(text: str, first_line: int) -> list[Block]:
    lines = text.split("\n")
    tags = list(_tags_lift(lines, first_line))
    blocks: list[Block] = []
    for token, following in pairwise([*_PARSER.parse("\n".join(lines)), None]):
        if not token or not token.map or token.level > 1:
            continue
        start, end = token.map
        kind, line = token.type.removesuffix("_open"), first_line + start
        whole = "\n".join(lines[start:end]).rstrip()
        last = line + whole.count("\n")
        if token.level == 1:
            if kind == "list_item" and blocks[-1].kind == "bullet_list":
                blocks[-1].items.append(Block("rule", line, _unbullet(lines[start:end]), last))
        elif kind == "heading" and following and len(following.content) <= MAX_TITLE_CHARS:
            heading = " ".join(following.content.split())
            blocks.append(Block(kind, line, heading, last, level=int(token.tag[1])))
        else:
            kind = "paragraph" if kind == "heading" else kind  # prose with a rule drawn under it
            blocks.append(Block(kind, line, whole, last))
    kept = (b for b in blocks if b.kind != "hr" and not _NOT_A_RULE.fullmatch(b.text))
    return sorted([*kept, *tags], key=lambda block: block.line)


def code_spans(text: str, kinds: tuple[str, ...] = ("fence", "code_block")) -> list[range]:
    """The lines of each fenced or indented block of code, counted from 0."""
    return [range(*t.map) for t in _FENCE_FINDER.parse(text) if t.type in kinds and t.map]


def _tags_lift(lines: list[str], first_line: int) -> Iterator[Block]:
    """Take out each pair of lines such as `<forbidden>` and `</forbidden>`.

    A thematic break takes their place, so that no list runs across them.
    """
    if not any(map(_TAG_LINE.fullmatch, lines)):
        return
    fenced = {number for span in code_spans("\n".join(lines), ("fence",)) for number in span}
    opened: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(lines):
        tag = _TAG_LINE.fullmatch(line)
        if not tag or number in fenced or tag[3].lower() in _LAYOUT_TAGS:
            continue
        names = [opening[3].lower() for _, opening in opened]
        if not tag[2] and (opened or not tag[1]):  # an indented one may belong to a bullet
            opened = [*opened[1 - _DEEPEST_TAG :], (number, tag)]
        elif tag[2] and tag[3].lower() in names:
            while (last := opened.pop())[1][3].lower() != tag[3].lower():
                pass
            start, opening = last
            yield Block("tag", first_line + start, f"{opening[3]}{opening[4] or ''}".strip())
            yield Block("end", first_line + number, "")
            lines[start] = lines[number] = "***"
            _dedent(lines, range(start + 1, number))


def _dedent(lines: list[str], span: range) -> None:
    """Text that is indented inside a tag is not code."""
    texts = [number for number in span if lines[number].strip() and lines[number] != "***"]
    if texts:
        first = lines[texts[0]]
        indent = first[: len(first) - len(first.lstrip())]
        for number in texts:
            lines[number] = lines[number].removeprefix(indent)


def _unbullet(lines: list[str]) -> str:
    bullet = _BULLET.match(lines[0])
    width = bullet.end() if bullet else 0
    indent = re.compile(rf"^(?:\t| {{0,{width}}})")
    return "\n".join([lines[0][width:], *(indent.sub("", line) for line in lines[1:])]).strip()
