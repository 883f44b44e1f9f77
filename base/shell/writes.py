"""The files that a line would change, as far as its words alone can tell."""

import os
import re
from collections.abc import Iterator

from base.shell import program_name
from base.shell.parsing import UNKNOWN, Command, commands_of

# Options whose next word is no file that is written.
_VALUED = {
    "sed": ("-e", "-f", "--expression", "--file", "-l"),
    "perl": ("-e", "-E"),
    "cp": ("-S", "--suffix"),
    "mv": ("-S", "--suffix"),
    "touch": ("-r", "-d", "-t", "--reference", "--date"),
    "truncate": ("-s", "-r", "--size", "--reference"),
}
_CHANGE_ALL = ("rm", "unlink", "tee", "touch", "truncate", "shred")
_MOST_NAMES = 200


def files_written(line: str, folder: str) -> Iterator[str]:
    """Absolute paths. A folder among them is removed, moved or replaced with all that is in it."""
    for command in commands_of(line):
        here = None if command.folder is None else os.path.join(folder, command.folder)
        for word in (*command.outputs, *_changed(command, here or "")):
            name = os.path.expanduser(word)
            if word and not {*word} & {UNKNOWN, "$", "`"} and (here or os.path.isabs(name)):
                yield from _expanded(os.path.join(here or "", name))


def _changed(command: Command, here: str) -> list[str]:
    program, arguments = program_name("".join(command.words[:1])), command.words[1:]
    spares_files = {*arguments} & {"--cached", "--dry-run", "-n"}
    if program == "git" and arguments[:1] in (["rm"], ["mv"]) and not spares_files:
        program, *arguments = arguments
    options, operands = _parted(arguments, _VALUED.get(program, ()))
    if program in _CHANGE_ALL:
        return operands
    if program in ("sed", "perl"):
        is_in_place = any(re.match(r"-[nEprsuzl0]*i|--in-place", option) for option in options)
        has_script = any(re.match(r"-[a-zE]*[ef]$|--(expression|file)", o) for o in options)
        files = list(filter(None, operands))  # BSD's `-i ''`
        is_clustered = program == "perl" and not {*options} & {"-e", "-E"}  # as in `-pie CODE`
        return files[not has_script or is_clustered :] if is_in_place else []
    if program == "dd":
        return [word.removeprefix("of=") for word in operands if word.startswith("of=")]
    if program not in ("cp", "mv") or len(operands) < 2:
        return []
    *sources, target = [*operands[1:], operands[0]] if "-t" in options else operands
    if len(sources) > 1 or target.endswith("/") or os.path.isdir(os.path.join(here, target)):
        targets = [os.path.join(target, os.path.basename(name.rstrip("/"))) for name in sources]
    else:
        targets = [target]
    return targets + (sources if program == "mv" else [])


def _parted(arguments: list[str], valued: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """A command's options, and its operands."""
    options: list[str] = []
    operands: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("-"):
            options.append(word)
            if word in valued or (valued[:1] == ("-e",) and re.fullmatch(r"-[nEp]+e", word)):
                next(rest, None)
        else:
            operands.append(word)
    return options, operands


def _expanded(path: str) -> list[str]:
    """The files that a wildcard names now, as the shell would find them."""
    if not {*path} & {*"*?["} or os.path.lexists(path):
        return [path]
    from glob import iglob
    from itertools import islice

    return list(islice(iglob(path), _MOST_NAMES)) or [path]
