"""Giving a cue its stored form, or refusing one that could never match or would be slow to.

No refusal repeats the cue, since nobody has reviewed it. Hooks import this, so it stays small.
"""

import re
from collections.abc import Iterable, Iterator

from base.errors import Refusal
from base.translating import gettext as _

MOST_GLOBS = 256  # of one card, once its braces are expanded
_MOST_CHOICES = 64  # of one glob
_MOST_GLOBSTARS = 3
_MOST_SPARE_STARS = 2  # besides the first in each name; each multiplies the time of a failed match
_QUOTES = " \t'\"`"


def globs_split(text: str) -> Iterator[str]:
    """Part a list of globs at its commas and semicolons, except inside braces or brackets."""
    if re.fullmatch(r"\[[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+\]", text) and {*text} & {*",'\"*/"}:
        text = text[1:-1]  # the list's own brackets
    start = depth = 0
    for place, char in enumerate(text):
        depth = max(0, depth + (char in "{[") - (char in "}]"))
        if char in ",;，；\n" and not depth:
            yield text[start:place].strip(_QUOTES)
            start = place + 1
    yield text[start:].strip(_QUOTES)


def glob_tidy(glob: str) -> str:
    """Write a glob from the project's root. Only a lone name keeps the `./` that ties it there."""
    if not (glob := glob.strip()):
        return ""
    if glob.startswith("!") or "!(" in glob:
        raise Refusal(_("A path can't exclude files with `!`; name those that the card is for."))
    if "\\" in glob:
        raise Refusal(_("A path has a backslash; write `/` between folders, on Windows too."))
    if re.match(r"~(?:/|$)|\$HOME/|[A-Za-z]:/|\w+://", glob):
        raise path_outside()
    if "|" in glob:
        raise Refusal(_("A path has choices written as `(a|b)`; write them as `{a,b}`."))
    glob = re.sub(r"\?\(([^(),/]+)\)", r"{,\1}", glob)  # as in `*.ts?(x)`
    glob = re.sub(r"\{[^{}]*\}", lambda braces: re.sub(r" *, *", ",", braces[0]), glob)
    names = [name for name in re.sub(r"\*{3,}", "**", glob).split("/") if name not in ("", ".")]
    is_tied = len(names) == 1 and glob.startswith(("/", "./"))
    is_tied = is_tied or "".join(names).startswith(("!", "~"))
    glob = "./" * is_tied + "/".join(names) + ("/" if glob.endswith("/") else "")
    for choice in glob_choices(glob):
        _choice_check(choice.split("/"))
    return glob


def path_outside() -> Refusal:
    return Refusal(
        _("A path is outside the project; write it from the project's root, as `src/**`.")
    )


def glob_choices(glob: str) -> list[str]:
    """Expand a glob's braces. Refuse those that are unbalanced, or that give too many."""
    choices = [glob]
    while any("{" in choice or "}" in choice for choice in choices):
        choices = list(dict.fromkeys(new for choice in choices for new in _opened(choice)))
        if len(choices) > _MOST_CHOICES:
            raise Refusal(
                _("A path's braces give over %s choices; use `*` instead.") % _MOST_CHOICES
            )
    return choices


def globs_check(globs: Iterable[str]) -> None:
    if sum(len(glob_choices(glob)) for glob in globs) > MOST_GLOBS:
        raise Refusal(
            _("The paths' braces give over %s choices in all; use `*` instead.") % MOST_GLOBS
        )


def command_tidy(command: str) -> str:
    """Keep a program and its words, without a prompt or Markdown's marks around them."""
    words = re.sub(r"^`([^`]*)`$", r"\1", command.strip()).removeprefix("$ ").split()
    if not (command := " ".join(words)):
        return ""
    if re.search(r"[|;&<>`()]", command):
        raise Refusal(
            _(
                "A command is a pipeline or has other shell syntax; give one program and some of "
                "its words, such as `npm install`."
            )
        )
    if re.search("['\"]", command):
        raise Refusal(_("A command has quotation marks; give bare words, such as `git commit -m`."))
    if not re.fullmatch(r"(?:[^=]*[/\\])?[\w.][\w.+-]*", words[0]):
        raise Refusal(_("A command must start with the name of a program, as `git push` does."))
    return command


def error_tidy(error: str) -> str:
    letters = "".join(filter(str.isalnum, error))
    # Counted in bytes too, since two Chinese characters are a word.
    if error.strip() and (len(letters) < 2 or len(letters.encode()) < 3):
        raise Refusal(_("An error is too short to tell from other output; give a phrase of it."))
    return " ".join(error.split())


def _opened(glob: str) -> list[str]:
    """Expand the first of the innermost braces."""
    if not (braces := re.search(r"\{([^{}]*)\}", glob)):
        if "{" in glob or "}" in glob:
            raise Refusal(
                _("A path has a brace without its partner; write choices as `*.{ts,tsx}`.")
            )
        return [glob]
    if ".." in braces[1]:
        raise Refusal(_("A path has `..` in braces; list the choices, or use `*` or `[0-9]`."))
    return [glob[: braces.start()] + part + glob[braces.end() :] for part in braces[1].split(",")]


def _choice_check(names: list[str]) -> None:
    if {*names} <= {"", "."}:
        raise Refusal(_("A path names the whole project; a card for all of it needs no path."))
    if ".." in names:
        raise Refusal(_("A path has `..`; write it from the project's root, as `src/**`."))
    spare = sum(len(re.findall(r"\*+", name)[1:]) for name in names)
    if spare > _MOST_SPARE_STARS or names.count("**") > _MOST_GLOBSTARS:
        raise Refusal(_("A path has too many stars to be matched quickly; use fewer."))
