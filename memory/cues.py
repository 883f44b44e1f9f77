"""What a card's cues mean, and the rows by which the word index finds them.

A path is a glob from the project's root. A command is a program, and words that must be among its
arguments. An error is literal text, whatever its case and spacing.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from base.errors import Refusal
from base.shell import program_name
from memory.cue_checks import MOST_GLOBS, command_tidy, error_tidy, glob_choices, glob_tidy
from memory.text import CardText

CueKind = Literal["path", "command", "error"]


class Cue(NamedTuple):
    kind: CueKind
    text: str  # as the card has it
    key: str  # what a call must have for it to match: a folder, a program or a word; or nothing
    pattern: str  # for a path, a regular expression; for an error, its folded text


def cues_of(text: CardText) -> Iterator[Cue]:
    """List a card's cues, leaving out any stored one that would be refused today."""
    room = MOST_GLOBS
    for glob in _usable(text.paths, glob_tidy):
        if (room := room - len(glob_choices(glob))) >= 0:
            yield Cue("path", glob, glob_folder(glob), glob_pattern(glob))
    for command in _usable(text.commands, command_tidy):
        yield Cue("command", command, program_of(command), "")
    for error in _usable(text.errors, error_tidy):
        inner = words_of(folded(error))[1:-1]  # the outer two may be parts of longer words
        yield Cue("error", error, max(inner, key=len, default=""), folded(error))


def _usable(cues: Iterable[str], tidy: Callable[[str], str]) -> Iterator[str]:
    for cue in cues:
        with suppress(Refusal):
            yield from filter(None, [tidy(cue)])


@lru_cache(maxsize=1000)  # the rules of one file share their globs
def glob_pattern(glob: str) -> str:
    """A regular expression for the paths that a glob names, and for all beneath them.

    As in `.gitignore`, a glob with no slash before its end matches at any depth. The index keeps
    the result, since importing the library takes longer than a whole hook.
    """
    from wcmatch import glob as library

    flags = library.GLOBSTAR | library.BRACE | library.DOTGLOB | library.FORCEUNIX
    # The library takes `{ts}` and `${a,b}` for plain names, which they may also be.
    choices = map(_anchored, [glob, *glob_choices(glob)])
    # `app/[id]/page.tsx` is more often a real name than a choice of letters, even in `[id].[jt]s`.
    forms = dict.fromkeys(
        form
        for choice in choices
        for form in (choice, choice.replace("[", "\\["), re.sub(r"(?<![^/\[])\[", r"\\[", choice))
    )
    globs = [glob for form in forms for glob in (form, f"{form}/**")]
    return "|".join(library.translate(globs, flags=flags, limit=0)[0])


def glob_folder(glob: str) -> str:
    """The path that everything the glob names is at or under. Nothing if that is the root."""
    parts = _anchored(glob).split("/")
    wild = (place for place, part in enumerate(parts) if {*part} & {*"*?[{\\"})
    return "/".join(parts[: next(wild, len(parts))])


def are_apart(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two cards' paths surely share no file: their folders differ, or their file types."""
    ours, theirs = ({_place(glob) for glob in globs} for globs in (one, other))
    return bool(ours and theirs) and all(
        not (folder.startswith(rival) or rival.startswith(folder)) or len({ending, end} - {""}) > 1
        for folder, ending in ours
        for rival, end in theirs
    )


def _place(glob: str) -> tuple[str, str]:
    ending = re.search(r"\*[\w.]*(\.\w+)$", glob)
    return f"{glob_folder(glob)}/".lstrip("/"), ending[1] if ending else ""


def program_of(command: str) -> str:
    return program_name(next(iter(command.split()), ""))


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _anchored(glob: str) -> str:
    bare = glob.rstrip("/")
    return bare.removeprefix("./").lstrip("/") if "/" in bare else f"**/{bare}"
