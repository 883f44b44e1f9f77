"""Whether a line runs the command that a cue names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from base.shell import program_name
from base.shell.parsing import commands_of

_TAKE_A_MESSAGE = ("-m", "-am", "--message", "--grep", "--title", "--body")
# Their first operand says what they do: `git stash push` is no `git push`.
_VALUED_OPTIONS = {
    "git": ("-C", "-c", "--git-dir", "--work-tree", "--namespace"),
    "npm": ("--prefix", "-C", "-w", "--workspace", "--registry", "--loglevel", "--cache"),
    "pnpm": ("--dir", "-C", "--filter", "-F"),
}
_RUNNERS = (
    *(("uv", "run"), ("poetry", "run"), ("pdm", "run"), ("bundle", "exec"), ("pnpm", "exec")),
    *(("python", "-m"), ("python3", "-m"), ("npx",), ("bunx",), ("uvx",)),
)


def command_runs(line: str, cue: str, *, through_runners: bool = False) -> bool:
    """Whether any command in the line is the cue's program, with its words among the arguments.

    With `through_runners`, `uv run pytest` also counts as `pytest`.
    """
    program, *wanted = cue.split()
    return any(
        program_name(words[0]) == program_name(program) and _has(words, wanted)
        for command in _commands(line)
        for words in (command, *(_run_by(command) if through_runners else ()))
    )


@lru_cache(maxsize=1)  # each of many cues asks about the same line
def _commands(line: str) -> list[list[str]]:
    return [words for words, *_ in commands_of(line) if words and "--help" not in words]


def _run_by(words: list[str]) -> Iterator[list[str]]:
    for runner in _RUNNERS:
        if (program_name(words[0]), *words[1 : len(runner)]) == runner:
            rest = words[len(runner) :]
            starts = [n for n, word in enumerate(rest) if not word.startswith("-")]
            yield from (rest[n:] for n in starts[:2])


def _has(words: list[str], wanted: list[str]) -> bool:
    program = program_name(words[0])
    pairs = pairwise(words)
    is_python = program.startswith("python")
    arguments = [
        word
        for before, word in pairs
        if before not in _TAKE_A_MESSAGE or is_python or word.startswith("-")
    ]
    operands = [word for word in wanted if not word.startswith("-")]
    if program in _VALUED_OPTIONS and operands and operands[0] != _subcommand(program, arguments):
        return False
    given = {part for word in arguments for part in (word, *_option_parts(word, program))}
    return all(
        word in given or given >= {*(_option_parts(word, program) or [word])} for word in wanted
    )


def _subcommand(program: str, arguments: list[str]) -> str:
    pairs = zip(["", *arguments], arguments, strict=False)
    valued = _VALUED_OPTIONS[program]
    return next((word for before, word in pairs if word[:1] != "-" and before not in valued), "")


def _option_parts(word: str, program: str) -> list[str]:
    """`-rf` is also `-r` and `-f`, and `--env=prod` is also `--env` and `prod`."""
    if re.fullmatch(r"-[A-Za-z]{2,4}", word) and program not in ("find", "go", "java"):
        return [f"-{letter}" for letter in word[1:]]
    return word.split("=", 1) if word.startswith("--") and "=" in word else []
