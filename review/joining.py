"""Joining the words and fields of two cards into those of one."""

from typing import Any

from memory.text import LISTS, REFUSING, CardText, default_title, under


def lists_joined(first: CardText, second: CardText) -> dict[str, Any]:
    """Give each list field with the items of both texts, each once."""
    return {n: tuple(dict.fromkeys(getattr(first, n) + getattr(second, n))) for n in LISTS}


def details_joined(first: CardText, second: CardText) -> dict[str, Any]:
    """Give the lists of a merge. A guard stays one, and refuses no more than it did.

    The merged card ends only when both would have.
    """
    joined = lists_joined(first, second) | {"guard": first.guard or second.guard}
    joined["until"] = first.until and second.until and max(first.until, second.until)
    if first.guard != second.guard:
        guard = first if first.guard else second
        joined |= {name: getattr(guard, name) for name in REFUSING}
    return joined


def texts_joined(first: CardText, second: CardText) -> CardText:
    """Give the first text with the second's body and lists added, for a reviewer to trim."""
    if first.context != second.context:  # neither body may come under the other's headings
        first, second = (context_inlined(text) for text in (first, second))
    body = f"{first.body}\n\n{second.body}"
    title = first.title if first.has_own_title else default_title(body)
    return first._replace(title=title, body=body, **details_joined(first, second))


def context_inlined(text: CardText) -> CardText:
    """Give the same words, with the context at the start of the body."""
    body = under(text.context, text.body)
    is_own = text.has_own_title and not text.is_title_an_echo
    return text._replace(title=text.title if is_own else default_title(body), body=body, context="")
