"""Translation for code that must also run without Django, where it stays English."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def gettext(message: str) -> str:
    return _translate(message)


def translator_set(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate
