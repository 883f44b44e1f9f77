"""Asking before each change, and keeping the report of what was done."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from base.console import note


class Offer(NamedTuple):
    """A change that needs a yes."""

    deed: str
    make: Callable[[], object]
    answer: bool | None = None  # if a flag gave it
    details: Sequence[str] = ()
    otherwise: str = ""  # what is left to do after a no


class Dialogue:
    """What the user has agreed to so far. A step that fails is reported, and the rest go on."""

    def __init__(self, *, yes: bool, dry_run: bool) -> None:
        self.yes, self.dry_run = yes, dry_run
        # Answers piped in by a script may be older than a question, which is then left out.
        self.asks_all = dry_run or (sys.stdin.isatty() and not yes)
        self.is_all_agreed, self.asks_extras = False, self.asks_all
        self.report: dict[str, Any] = {"clients": [], "proposed": 0, "steps": [], "failures": []}

    def offer(self, offers: Iterable[Offer], *, besides: Sequence[str]) -> None:
        """A person sees them all, and can agree once. A script is asked about each in turn.

        Agreeing once also covers the later steps that are named in `besides`.
        """
        if self.asks_all and not self.dry_run:
            offers = list(offers)
            if len(unanswered := [offer for offer in offers if offer.answer is None]) > 1:
                note("memvet would:")
                for offer in unanswered:
                    note("\n    ".join([f"  {offer.deed}", *offer.details]))
                for deed in besides:
                    note(f"  {deed}")
                self.is_all_agreed = self.agreed("Do all this? With n, you choose each.", None)
        for offer in offers:
            if self.is_all_agreed and offer.answer is None:
                is_agreed = True
            else:
                for line in offer.details:
                    note(f"  {line}")
                is_agreed = self.agreed(f"{offer.deed}?", offer.answer)
            if is_agreed:
                offer.make()
            elif offer.otherwise:
                self.report["steps"].append(offer.otherwise)

    def extras(self, *, is_open: bool) -> None:
        """Who agreed to everything at once is spared the rest, which is off by default."""
        if self.is_all_agreed and is_open:
            question = "Also see the extras (recording your shell, an agent that reads sessions)?"
            self.asks_extras = self.agreed(question, None, default=False)

    def agreed(self, question: str, answer: bool | None, *, default: bool = True) -> bool:
        if self.dry_run:
            note(f"Would ask: {question}")
            return False
        if answer is None and not self.yes:
            try:
                return click.confirm(question, default=default, err=True)
            except click.Abort:
                stopped = "Set-up stopped with no answer; in a script, give --yes."
                raise click.ClickException(stopped) from None
        note(f"{question} {'no' if answer is False else 'yes'}")
        return answer is not False

    def fail(self, message: str) -> None:
        self.report["failures"].append(message)
        note(f"Error: {message}")


def short_path(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
