"""The commands that a line would run, however they are nested or wrapped."""

import math
import os
import re
import time
from collections.abc import Iterator
from functools import cache
from itertools import count, product
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from base.shell import program_name

UNKNOWN = "\0"  # stands in a word for what only running the line would tell
_DEEPEST, _MOST_SECONDS, _MOST_WORDS = 5, 0.5, 200
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_CHAINS = ("list", "pipeline")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# The option after which one of Windows's shells takes all the rest for a line.
_WINDOWS_SHELLS = {"cmd": "//?c", "powershell": "-c(?:ommand)?", "pwsh": "-c(?:ommand)?"}
# The grammar joins a line that opens with a backslash to the one before, and doesn't know
# `a; if ($?) { b }`, which is Windows PowerShell's `a && b`.
_MISREAD = r"(?<=\n)\\(?=\w)|\bif ?\(\$\?\) ?\{"
_HERE_DOCUMENT = (
    r"""(?P<start>(?<!<)<<-? *(['"]?)(?P<name>\w+)\2(?:[^\n;'"#()\\]|"[^"\n]*"|'[^'\n]*')*+)"""
    r"(?P<rest>.*)(?P<body>(?s:.*?)(?:(?P<end>\n\t*(?P=name))(?=\n|\Z)|\Z))"
)
_PIPE, _MOST_PIPES = r"(?<![|>])\|(?!\|)&?", 499
_CHOICES = r"\{([^{},]*+,[^{}]*+)\}"
# Programs that run their arguments: their options that take a value, and how many operands precede.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "xargs": ("-I -n -P -L -d -E -s -a", 0),
    "stdbuf": ("-i -o -e", 0),
    "time": ("-o -f", 0),
    "exec": ("-a", 0),
    "nohup": ("", 0),
    "command": ("", 0),
    "builtin": ("", 0),
}


class Command(NamedTuple):
    words: list[str]  # unquoted; none for a redirection alone
    folder: str | None = ""  # from where the line starts; None after a `cd` to who knows where
    outputs: tuple[str, ...] = ()  # the files that it redirects to


def commands_of(line: str, *, folder: str | None = "", depth: int = 0) -> Iterator[Command]:
    """Each command, in order. One behind `sudo` or `bash -c` is given as well."""
    line = re.sub(_MISREAD, "", line)
    if "<<" in line:  # most hooks need not compile the pattern
        line = re.sub(_HERE_DOCUMENT, _rest_moved_down, line)
    if line.count("|") >= _MOST_PIPES:
        line = _pipelines_cut(line)
    roots = _parse(line.encode(errors="replace"))
    pending: list[tuple[Node | Command, list[Node]]] = [(root, []) for root in roots]
    while pending:
        node, outer = pending.pop()
        if isinstance(node, Command):  # the end of a subshell, whose `cd` ends with it
            folder = node.folder
            continue
        if node.type == "command":
            redirects = node.children_by_field_name("redirect") + outer
            words = _words(node, redirects)
            yield from _unwrapped(Command(words, folder), _input(redirects), depth)
            folder = _folder_after(words, folder)
        elif node.type == "file_redirect" and (target := _target(node)):
            yield Command([], folder, (target,))
        elif node.type in _SUBSHELLS:
            pending.append((Command([], folder), []))
        if node.type not in ("function_definition", "ERROR"):  # neither runs anything
            pending += reversed(_children(node, outer))


def _children(node: Node, outer: list[Node]) -> list[tuple[Node, list[Node]]]:
    """Give each child with the redirections that the grammar hangs on the chain that it ends.

    They are handed down, since finding a node's parent takes a walk from the root.
    """
    children = node.named_children
    if node.type == "redirected_statement":
        redirects = node.children_by_field_name("redirect")
        return [(child, redirects) for child in children]
    is_chain = node.type in _CHAINS
    return [(c, outer if is_chain and c.end_byte == node.end_byte else []) for c in children]


def _pipelines_cut(line: str) -> str:
    """Make a `;` of one pipe in hundreds, which leaves the same commands.

    If a pipeline ends in an error, the grammar needs time and memory by the square of its length.
    """
    places = count(1)
    return re.sub(_PIPE, lambda pipe: pipe[0] if next(places) % _MOST_PIPES else ";", line)


def _rest_moved_down(document: re.Match[str]) -> str:
    """Put the `b` of `a <<EOF; b` below the here-document, where the grammar can read it."""
    if not (document["end"] and document["rest"].startswith(";")):
        return document[0]
    return f"{document['start']}{document['body']}\n{document['rest'][1:]}"


def _parse(source: bytes) -> list[Node]:
    """The tree's root, or nothing if it took too long: the grammar is quadratic on some junk."""
    deadline = time.monotonic() + _MOST_SECONDS

    def read(offset: int, _place: object) -> bytes:
        return source[offset : offset + 1024] if time.monotonic() < deadline else b""

    if len(source) < 2000:
        return [Parser(_bash()).parse(source).root_node]
    Parser(_bash()).parse(read)  # only to see that it ends in time: this tree keeps no text
    return [Parser(_bash()).parse(source).root_node] if time.monotonic() < deadline else []


@cache
def _bash() -> Language:
    """A parser, unlike its language, can't be shared between threads."""
    return Language(tree_sitter_bash.language())


def _words(command: Node, redirects: list[Node]) -> list[str]:
    parts = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    for redirect in redirects:  # the grammar gives each the words after it
        parts += redirect.children_by_field_name("destination")[1:]
        parts += redirect.children_by_field_name("argument")
    return [word for part in parts for word in _braces_expanded(part)]


def _braces_expanded(node: Node) -> list[str]:
    """`a.{c,h}` is two words. Braces in a word that has quotes or escapes are left alone."""
    word = _unquoted(node)
    if node.type != "concatenation" or word.encode() != node.text:
        return [word]
    parts = re.split(_CHOICES, word)
    choices = [part.split(",") if place % 2 else [part] for place, part in enumerate(parts)]
    if math.prod(map(len, choices)) > _MOST_WORDS:
        return [UNKNOWN]
    return list(filter(None, map("".join, product(*choices))))


def _input(redirects: list[Node]) -> str:
    """The here-document or here-string that a command reads, if any."""
    for redirect in reversed(redirects):
        if redirect.child_by_field_name("descriptor"):
            continue
        if redirect.type == "herestring_redirect":
            return _unquoted(redirect.children[-1])
        if body := next((n for n in redirect.children if n.type == "heredoc_body"), None):
            return (body.text or b"").decode(errors="replace")
    return ""


def _target(redirect: Node) -> str:
    """The file that a redirection writes, if it writes one."""
    target = redirect.child_by_field_name("destination")
    name, signs = _unquoted(target) if target else "", {child.type for child in redirect.children}
    if ">&" in signs:
        return name if name.strip("0123456789-") else ""
    return name if signs & {">", ">>", "&>", "&>>", ">|"} else ""


def _folder_after(words: list[str], folder: str | None) -> str | None:
    if words[:1] not in (["cd"], ["pushd"], ["popd"]):
        return folder
    target = os.path.expanduser(next((word for word in words[1:] if word[:1] != "-"), UNKNOWN))
    if {*target} & {UNKNOWN, "$", "`"} or (folder is None and not os.path.isabs(target)):
        return None
    return os.path.join(folder or "", target)


def _unquoted(node: Node) -> str:
    text = (node.text or b"").decode(errors="replace")
    match node.type:
        case "word" | "number":
            return re.sub(r"\\(.)", r"\1", text)
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1]
        case "string":
            return re.sub(r'\\(["\\$`])', r"\1", text[1:-1])
        case "command_name" | "concatenation":
            return "".join(map(_unquoted, node.children))
    return UNKNOWN


def _unwrapped(command: Command, given: str, depth: int) -> Iterator[Command]:
    words = command.words
    for _ in range(20):
        if not words:
            return
        yield Command(words, command.folder)
        program, arguments = program_name(words[0]), words[1:]
        if depth < _DEEPEST and (script := _script(program, arguments, given)):
            yield from commands_of(script, folder=command.folder, depth=depth + 1)
        if program not in _WRAPPERS or (program == "command" and {*arguments[:1]} & {"-v", "-V"}):
            return
        words = _wrapped(arguments, *_WRAPPERS[program])
        given = "" if program == "xargs" else given


def _script(program: str, arguments: list[str], given: str) -> str:
    """The line that a shell is to run, if it is one. `given` is its standard input."""
    if program == "eval":
        return " ".join(arguments)
    if option := _WINDOWS_SHELLS.get(program.lower()):
        starts = (n for n, word in enumerate(arguments) if re.fullmatch(option, word.lower()))
        return " ".join(arguments[next(starts, len(arguments)) + 1 :])
    return _shell_script(arguments, given) if program in _SHELLS else ""


def _shell_script(arguments: list[str], given: str) -> str:
    """Its options end at the first operand; any later `-c` is an argument of a script."""
    letters, operand, rest = "", "", iter(arguments)
    for word in rest:
        if not word.startswith(("-", "+")):
            operand = word
            break
        if re.fullmatch(r"-[a-zA-Z]+", word):
            letters += word
        if re.fullmatch(r"[-+][a-z]*[oO]|--rcfile|--init-file", word):
            next(rest, None)
    if "n" in letters:  # it only checks the syntax
        return ""
    if "c" in letters:
        return operand
    return given if "s" in letters or not operand else ""


def _wrapped(arguments: list[str], valued: str, operands: int) -> list[str]:
    place = 0
    while place < len(arguments) and re.match(r"-|\w+=", arguments[place]):
        place += 2 if arguments[place] in valued.split() else 1
    return arguments[place + operands :]
