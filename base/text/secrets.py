"""Find, mask and refuse the credentials that people paste by accident."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator

from base.errors import Refusal
from base.text.hidden import INVISIBLE
from base.text.secret_rules import CONTEXT_RULES, RULES, Rule, regex
from base.translating import gettext

# Full-width and mathematical characters, and wide spaces. Chinese commas stay as they are:
# they end a value, and folding them would slow every Chinese card.
_LOOKALIKES = r"\u00a0\u3000\uff01-\uff0b\uff0d-\uff1a\uff1c-\uff5e\U0001d400-\U0001d7ff"
# Every issued key holds 16 such characters in a row. Most prose does not, and skips their rules.
_KEY_CHARACTERS = bytes(
    byte < 128 and (chr(byte).isalnum() or chr(byte) in "_+/=.~%-") for byte in range(256)
)
_KEY_RUN = b"\x01" * 16
_PADDING = f"[{INVISIBLE}]"


def secret_find(text: str) -> str | None:
    """The kind of a secret in the text, such as "AWS access key"."""
    return next((kind for _, _, kind in _secrets(_plain(text))), None)


def secrets_mask(text: str) -> str:
    """Replace each secret with `[masked: KIND]`, and change nothing else."""
    found = sorted(_secrets(_plain(text)), key=lambda secret: secret[0])
    if not found:
        return text
    # Where each dropped character would stand in the plain text.
    gaps = [match.start() - n for n, match in enumerate(regex(_PADDING).finditer(text))]
    pieces: list[str] = []
    done = 0
    for start, end, kind in found:
        start += bisect_right(gaps, start)
        end += bisect_right(gaps, end - 1)
        if start >= done:
            pieces += text[done:start], f"[masked: {kind}]"
        done = max(done, end)
    return "".join(pieces) + text[done:]


def secret_refuse(field: str, text: str) -> None:
    if kind := secret_find(text):
        raise Refusal(
            gettext(
                "The %(field)s seems to hold a secret (%(kind)s); in its place, write the name of "
                "the variable that holds it, such as $API_KEY, or say where it is kept."
            )
            % {"field": gettext(field), "kind": kind}
        )


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each secret, in the order of the rules. They may overlap."""
    lowered = text.replace("İ", "I").lower()  # İ alone grows when lowered, moving the offsets
    runs = _key_runs(text)
    lowered_runs = runs.lower()
    for rule in RULES if runs else CONTEXT_RULES:
        within = lowered if rule.is_labelled else lowered_runs
        for hint in rule.hints:
            if hint in within:
                break
        else:
            continue
        if rule.is_one_run and not regex(rule.pattern).search(runs):
            continue
        for match in _matches(rule, text, lowered):
            if rule.is_real is None or rule.is_real(match):
                yield *match.span(match.re.groupindex.get("secret", 0)), rule.kind


def _key_runs(text: str) -> str:
    """The long runs of a key's characters, each after the character that stands before it."""
    marks = text.encode("ascii", "replace").translate(_KEY_CHARACTERS)
    runs, end = [], 0
    while (start := marks.find(_KEY_RUN, end)) >= 0:
        end = found if (found := marks.find(0, start)) >= 0 else len(marks)
        runs.append(text[max(0, start - 1) : end])
    return " ".join(runs)


def _matches(rule: Rule, text: str, lowered: str) -> Iterator[re.Match[str]]:
    pattern = regex(rule.pattern)
    if not rule.starts_at_hint:
        yield from pattern.finditer(text)
        return
    for hint in rule.hints:
        position = 0
        while (position := lowered.find(hint, position)) >= 0:
            if match := pattern.match(text, position):
                yield match
            position = match.end() if match else position + 1


def _plain(text: str) -> str:
    """Drop invisible characters, and turn each lookalike into one plain character."""
    if text.isascii():
        return text
    text = regex(_PADDING).sub("", text)
    return regex(f"[{_LOOKALIKES}]").sub(lambda m: unicodedata.normalize("NFKC", m[0]), text)
