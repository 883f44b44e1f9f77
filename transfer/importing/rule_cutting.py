"""Cutting the text of a rules file into cards that stand alone.

Each bullet is a rule, and the prose of a section is one card. A rule's context is its headings, its
tags and the words that lead into its list, because "commit to main" under "Never" must not be
served without them. The paragraph before a list always counts, whatever its language.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from base.text.limits import (
    ANNOUNCES,
    CONTINUES,
    FORBIDS,
    ILLUSTRATES,
    LIMITS,
    LOOKS_BACK,
    QUALIFIES,
)
from transfer.importing.attaching import Cut
from transfer.importing.outline import Block, blocks_of

MAX_CONTEXT_CHARS = 2000  # each card repeats it
_SHORT_LIST_CHARS = 400
_SHORT_LEAD_CHARS = 300
_PROSE = ("paragraph", "blockquote", "html_block")
INCLUDE = re.compile(r"@[\w~./-]+\.\w+")
INDEX_LINE = re.compile(r"\[[^\]\n]*\]\([^):\n]*\.md\).*", re.IGNORECASE)
_SENTENCE_ENDS = tuple(".!?。！？")
_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+(?=[A-Z*`])|(?<=[。！？])")
_BARE_TAGS = re.compile(r"(?:\s*</?(?:div|p|center|section|details|br)\b[^<>]*>)+\s*")
# A top heading made only of these says what the file is, and nothing about its rules.
_FILE_WORDS = re.compile(
    r"(?:\W|(?:claude|code|agents?|gemini|cursor|copilot|md|local|project|repository|memory|index"
    r"|instructions|guidelines|rules|for)\b)*+",
    re.IGNORECASE,
)


def cuts_of(text: str, first_line: int) -> Iterator[Cut]:
    """Give each card of a text, with the headings and tags above it."""
    for above, blocks in _sections(blocks_of(text, first_line)):
        yield from (Cut(above, card) for card in _cards(blocks, is_section=bool(above)))


def _sections(blocks: list[Block]) -> Iterator[tuple[list[str], list[Block]]]:
    """The blocks between two headings or tags, with all that stands above them."""
    above: list[Block] = []
    section: list[Block] = []
    interrupted: list[list[Block]] = []  # for each open tag, the lead of the list that it broke
    opener = None
    for block in [*blocks, Block("heading", 0, "")]:
        if block.kind not in ("heading", "tag", "end"):
            if not _BARE_TAGS.fullmatch(block.text):
                section.append(block)
            continue
        shown = [b.text for b in above if b.level > 1 or not _FILE_WORDS.fullmatch(b.text)]
        yield shown, section
        last = above[-1] if above else Block("heading", 0, "")
        is_inside = block.kind == "tag" or block.level > last.level
        if not (section or is_inside) and last is opener and _is_statement(last):
            yield shown[:-1], [Block("rule", last.line, last.text)]
        if is_inside and (intro := _introduction(section)):
            # With no heading of its own, it governs the headings of the level that follows.
            level = last.level if last.kind == "heading" and last.level else block.level - 1
            above.append(Block("intro", 0, intro, level=level if block.level else 7))
        if block.kind == "tag":
            leads = [b for b in section if b.kind in (*_PROSE, "lead")][-1:]
            interrupted.append([Block("lead", b.line, _gist(b.text)) for b in leads])
        section = interrupted.pop() if block.kind == "end" and interrupted else []
        above, opener = _above(above, block), block if block.kind == "heading" else None


def _above(above: list[Block], block: Block) -> list[Block]:
    """What stands above the text after this heading or tag. Only its end closes a tag."""
    tags = [place for place, other in enumerate(above) if other.kind == "tag"]
    if block.kind == "end":
        return above[: tags[-1]] if tags else above
    if block.kind == "tag":
        return [*above, block]
    fixed = tags[-1] + 1 if tags else 0
    return [*above[:fixed], *(b for b in above[fixed:] if b.level < block.level), block]


def _introduction(section: list[Block]) -> str:
    """Closing words that limit the subsections after them: "Never do any of these."."""
    prose = [block for block in section if block.kind not in ("fence", "code_block")][-1:]
    if not prose or prose[0].kind not in _PROSE:
        return ""
    text = " ".join(prose[0].text.split()) or "."
    *before, last = filter(None, _SENTENCE_GAP.split(text))
    is_alone = len(section) == 1 and not before and len(text) <= 100
    announces = ANNOUNCES.search(last) and (LIMITS.search(text) or _is_label(text))
    return _gist(text) if announces or (is_alone and FORBIDS.search(text)) else ""


def _is_statement(heading: Block) -> bool:
    """A heading with nothing under it may be the rule itself."""
    return _is_phrase(heading.text) and not _FILE_WORDS.fullmatch(heading.text)


def _cards(blocks: list[Block], *, is_section: bool) -> Iterator[Block]:
    groups: list[list[Block]] = []
    prose: list[Block] = []  # since the last list
    standing: list[str] = []  # announcements that no list of their own has used up
    lead = ""
    for place, block in enumerate(blocks):
        is_open = bool(groups) and groups[-1][0].kind != "rule"
        if block.kind == "lead":
            lead = block.text
        elif block.kind in ("fence", "code_block") and groups:
            groups[-1].append(block)
        elif block.kind in _PROSE:
            is_announced = bool(prose) and any(_leads_in(b.text) for b in groups[-1][:20])
            is_exception = bool(prose and QUALIFIES.match(block.text))
            if is_exception or (is_open and (is_section or is_announced)):
                groups[-1].append(block)
            else:
                groups += [[part] for part in ([block] if is_section else _sentences(block))]
            prose.append(block)
        else:
            if prose:
                lead = _lead(prose, standing, lead)
            closing = _closing(blocks[place + 1 : place + 3])
            is_announced = bool(prose) and _leads_in(prose[-1].text)
            if _splits(block, is_announced=is_announced):
                if is_announced and groups[-1][-1] is prose[-1] and prose[-1].text in lead:
                    groups[-1].pop()
                groups += ([rule] for rule in _rules(block, lead, closing))
            else:
                if not (is_open and groups[-1] and (prose or is_section)):
                    groups.append([])
                held = "\n\n".join(b.text for b in groups[-1][-20:])
                if lacking := [part for part in lead.split("\n\n") if part not in held]:
                    block = replace(block, lead="\n\n".join(lacking))
                groups[-1].append(block)
                if closing and not is_section:
                    groups[-1].append(Block("paragraph", block.line, closing))
            prose = []
    for group in filter(None, groups):
        leads = dict.fromkeys(block.lead for block in group if block.lead)
        text, end = "\n\n".join(block.text for block in group), max(block.end for block in group)
        yield Block(group[0].kind, group[0].line, text, end, "\n\n".join(leads))


def _lead(prose: list[Block], standing: list[str], earlier: str) -> str:
    """The words that lead into a list: the paragraph before it, and any other that may limit it.

    Adds to `standing` each that announces more than this one list.
    """
    *before, last = (block.text for block in prose)
    if INCLUDE.fullmatch(last):
        return earlier
    limiting = [_gist(text) for text in before if LIMITS.search(text) and _is_about_next(text)]
    carried = [earlier] if earlier and CONTINUES.match(prose[0].text) else [*standing]
    if _leads_in(last):
        standing += [text for text in limiting if ANNOUNCES.search(text)][: 5 - len(standing)]
    return _bounded("\n\n".join(dict.fromkeys([*carried, *limiting, _gist(last)])))


def _bounded(text: str) -> str:
    """Its two ends, if it is too long for each rule to repeat. Its own card has it whole."""
    half = MAX_CONTEXT_CHARS // 2
    return text if len(text) <= MAX_CONTEXT_CHARS else f"{text[:half]} … {text[-half:]}"


def _is_about_next(text: str) -> bool:
    return len(text) <= 100 or bool(ANNOUNCES.search(text))


def _gist(text: str) -> str:
    """A short paragraph whole. Of a long one, its two ends and each sentence that limits."""
    if len(text) <= _SHORT_LEAD_CHARS:
        return text
    sentences = _SENTENCE_GAP.split(text)
    ends = (0, len(sentences) - 1)
    kept = (s for n, s in enumerate(sentences) if n in ends or LIMITS.search(s))
    return _bounded(" ".join(kept).strip())


def _closing(after: list[Block]) -> str:
    """A paragraph that looks back at the list, as "All of the above is forbidden." does."""
    if not after or after[0].kind not in _PROSE:
        return ""
    text = after[0].text
    is_next_lead = after[1:] and after[1].kind not in _PROSE and _leads_in(text)
    opening = _SENTENCE_GAP.split(text)[0]
    looks_back = QUALIFIES.match(text) or (LOOKS_BACK.search(opening) and LIMITS.search(opening))
    return _gist(text) if looks_back and not is_next_lead else ""


def _rules(bullets: Block, lead: str, closing: str) -> Iterator[Block]:
    """A bullet that ends in a colon leads into those after it, and "Unless…" joins the last."""
    items: list[Block] = []
    for item in (item for item in bullets.items if item.text):
        if items and (QUALIFIES.match(item.text) or ILLUSTRATES.match(item.text)):
            items[-1] = replace(items[-1], text=f"{items[-1].text}\n{item.text}", end=item.end)
        else:
            items.append(item)
    label = ""
    for item, following in zip(items, [*items[1:], None], strict=False):
        is_label = _is_label(item.text)
        if is_label and following and not _is_label(following.text):
            label = item.text
        elif INDEX_LINE.fullmatch(item.text) and not LIMITS.search(lead):
            yield item
        else:
            opening = "\n\n".join(filter(None, [lead, "" if is_label else label]))
            text = f"{item.text}\n\n{closing}" if closing else item.text
            yield replace(item, text=text, lead=opening)


def _is_label(text: str) -> bool:
    is_short = len(text) <= _SHORT_LEAD_CHARS and "\n" not in text
    return is_short and text.rstrip("*_ ").endswith((":", "："))


def _leads_in(text: str) -> bool:
    """As "Never do these:" does, or a label that stands for a heading."""
    bare = text.rstrip("*_ ")
    is_label = len(bare) < 60 and "\n" not in bare and not bare.endswith(_SENTENCE_ENDS)
    return not INCLUDE.fullmatch(bare) and (is_label or bool(ANNOUNCES.search(bare)))


def _splits(bullets: Block, *, is_announced: bool) -> bool:
    """A list of names is one fact, and so is a short list that completes a sentence."""
    if any(INDEX_LINE.fullmatch(item.text) for item in bullets.items):
        return True
    if is_announced and len(bullets.text) <= _SHORT_LIST_CHARS:
        return False
    return any(_is_phrase(item.text) for item in bullets.items)


def _is_phrase(text: str) -> bool:
    return (
        len(text.split()) > 2
        or text.endswith(_SENTENCE_ENDS)
        or len(re.findall("[一-鿿]", text)) > 4
    )


def _sentences(paragraph: Block) -> list[Block]:
    """Plain files often give a rule to each line. They stay together if one speaks of another."""
    lines = paragraph.text.split("\n")
    if not all(
        line.rstrip().endswith(_SENTENCE_ENDS)
        and not (ANNOUNCES.search(line) or QUALIFIES.match(line) or LOOKS_BACK.search(line))
        for line in lines
    ):
        return [paragraph]
    return [Block("rule", paragraph.line + n, line.strip()) for n, line in enumerate(lines)]
