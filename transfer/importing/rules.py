"""Reading an agent's instructions (CLAUDE.md, AGENTS.md, Cursor rules) as drafts of cards."""

import os
import re

from base.errors import Refusal
from base.text.limits import LIMITS
from review.drafts import Draft, Span
from transfer.card_files import front_matter_split
from transfer.importing.attaching import Cut, parts_attached
from transfer.importing.items import Fault, Found, Item
from transfer.importing.outline import Block
from transfer.importing.reach import reach_of
from transfer.importing.rule_cutting import INCLUDE, INDEX_LINE, MAX_CONTEXT_CHARS, cuts_of
from transfer.importing.sources import Source
from transfer.publishing.agents_md import without_block

MAX_RULES_CHARS = 2_000_000
# A whole file that only sends its reader to another. Git on Windows checks a link out as one.
_POINTER = re.compile(
    r"(?:#.*\n|\s)*+(?:(?:please )?(?:see|read|follow|refer to)[a-z ]{0,40}? )?[\[`*@]*+"
    r"([\w./-]+\.mdc?)(?:\]\([^)\n]*\))?[`*]*+(?: (?:for|in|instead)\b[a-z ,-]{0,80})?\.?\s*",
    re.IGNORECASE,
)


def rules_read(source: Source) -> Found:
    if len(source.text) > MAX_RULES_CHARS:
        raise Refusal(f"A file of rules may have {MAX_RULES_CHARS:,} characters; split it.")
    # Text pasted from a web page has no-break spaces, after which a dash is no bullet.
    given, body, first_line = front_matter_split(without_block(source.text).replace("\xa0", " "))
    fields = {name.lower(): value for name, value in given.items()}
    if (pointer := _POINTER.fullmatch(body)) and _comes_too(pointer[1], source):
        return
    reach = reach_of(source, fields)
    openings, said = reach.openings, [] if reach.is_exact else reach.words
    # That is how a rule of Cline's is switched off.
    status = "disabled" if fields.get("paths") == [] and ".cline" in str(source.path) else ""
    described = [str(fields["description"])] if fields.get("description") else []
    if len("".join([*reach.words, *described])) > MAX_CONTEXT_CHARS:
        raise Refusal(f"Its description and globs are over {MAX_CONTEXT_CHARS:,} characters.")
    limiting = [text for text in described if LIMITS.search(text)]
    cuts: list[Cut] = []
    for above, card in cuts_of(body, first_line):
        if all(INCLUDE.fullmatch(word) for word in card.text.split()):
            if not all(_comes_too(word[1:], source) for word in card.text.split()):
                cause = "It only includes another file; import that one too."
                yield Fault(source.at(card.line), cause)
        elif not (source.path.name.lower() == "memory.md" and _is_index_line(card)):
            cuts.append(Cut(above, card))
    for above, card in parts_attached(cuts):
        headings = " › ".join([*said, *(limiting if above else described), *above])
        extras = {"paths": reach.paths, "context": f"{headings}\n{card.lead}".strip()}
        draft = Draft(
            body=card.text,
            extras={name: value for name, value in extras.items() if value},
            is_rule=True,
            span=Span(source.lasting_name, card.line, max(card.line, card.end)),
        )
        yield Item(source.at(card.line), draft, status, openings=openings)


def _is_index_line(card: Block) -> bool:
    return not card.lead and bool(INDEX_LINE.fullmatch(card.text))


def _comes_too(name: str, source: Source) -> bool:
    """Whether a file that this one names is part of the same import."""
    return os.path.realpath(source.path.parent / name) in source.others
