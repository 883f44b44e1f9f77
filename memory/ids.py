"""Ids of cards (`c…`) and proposals (`p…`), short enough to type."""

import random
import re

from base.errors import Refusal
from base.text.unreviewed import ID_ALPHABET
from base.translating import gettext as _


def id_new(prefix: str) -> str:
    return prefix + "".join(random.SystemRandom().choices(ID_ALPHABET, k=6))


def id_parse(text: str) -> str:
    """An id as people and models write it. Other text is refused unrepeated: it may be a secret."""
    tidy = text.strip().strip("[]").lower()
    if not re.fullmatch(r"[a-z0-9_-]{1,16}", tidy):
        raise Refusal(_("That is not an id; a card has one like c4k7m2q, a proposal p9d3x5t."))
    return tidy
