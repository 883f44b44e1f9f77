"""Yes and no as people write them in files, and as spreadsheets save them in their languages."""

from typing import Any

_YES = {
    *("true", "yes", "y", "on", "1", "x", "✓", "是", "真", "ja", "oui", "sí", "si", "sim", "да"),
    *("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda", "истина"),
}
_NO = {
    *("false", "no", "n", "off", "0", "-", "", "null", "none", "never", "n/a", "否", "假", "无"),
    *("nein", "non", "não", "нет", "falsch", "faux", "falso", "onwaar", "falskt", "fałsz", "ложь"),
}


def is_yes(value: Any) -> bool:
    return str(value).strip().lower() in _YES


def is_no(value: Any) -> bool:
    return str(value).strip().lower() in _NO
