"""Dispatch: finds a command in its package, opens the store for it, and reports its failure."""

import os
import re
from collections.abc import Iterable
from functools import cache, wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from base.console import emit, note, wants_json
from base.text.hidden import reveal
from memvet import __version__
from memvet.command_table import COMMANDS, EVERYDAY, SECTIONS, Entry
from memvet.streams import streams_widen

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_INDEXING = ("model", "reindex")  # they tend the indexes of the cards that agents are served
_FOLLOW_THE_SOURCE = ("backtest", "distill", "open", "sync", *_INDEXING)  # and use the local store
_ID = r"(?i)\s*\[?[cp][a-z0-9]{6}\]?\s*"  # no ref has this form
_SHOW_IDS = Entry("memvet.show_command:show_ids", "", "source")

# What people try first, where spelling alone would not lead to the command.
_MEANT = {
    **dict.fromkeys(("add", "remember", "new", "edit"), "propose"),
    **dict.fromkeys(("init", "install"), "setup"),
    **dict.fromkeys(("list", "ls"), "cards"),
    **dict.fromkeys(("rm", "remove"), "delete"),
    **dict.fromkeys(("find", "grep", "history"), "search"),
    **dict.fromkeys(("review", "start", "web"), "open"),
    "accept": "approve",
    "capture": "distill",
    "log": "audit",
    "settings": "config",
    "stop": "serve --stop",
    "version": "--version",
}


@cache
def _load(entry: Entry) -> click.Command:
    """The store's modules are imported late, so that a search of history doesn't wait for them."""
    if entry.needs == "orm":
        from review.store import django_start

        django_start()
    module, _, name = entry.location.partition(":")
    command: click.Command = getattr(import_module(module), name)
    if entry.needs != "nothing":
        _open_store_first(command, entry)
    return command


def _open_store_first(command: click.Command, entry: Entry) -> None:
    """Choose the source and open the store, once the arguments have parsed."""
    from base.scope import Scope
    from ledger.caller import Caller
    from remote.choice import source_choose
    from review.store import store_open

    run = command.callback
    assert run

    @wraps(run)
    def opened(*args: Any, **kwargs: Any) -> Any:
        source = click.get_current_context().meta["source"] = source_choose()
        if source.address and entry.needs != "source" and command.name not in _FOLLOW_THE_SOURCE:
            elsewhere = f"Your agents use {source.address}; `memvet open` leads there."
            note(f"This is the local store. {elsewhere}")
        if not (source.address and entry.needs == "source"):
            store_open()
        if command.name in _INDEXING:
            nobody = Caller("", "", "cli", Scope(()))
            click.get_current_context().with_resource(source.opened(nobody))
        return run(*args, **kwargs)

    command.callback = opened


class Dispatcher(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (args[0] in COMMANDS or args[0].startswith("-") or ctx.resilient_parsing):
            ctx.fail(_unknown(args[0]))
        words = [word for word in args[1:] if word != "--json"]
        if args[0] == "show" and words and all(re.fullmatch(_ID, word) for word in words):
            return args[0], _load(_SHOW_IDS), args[1:]
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)  # a Group's loads them all
        return [*(CompletionItem(name, help=COMMANDS[name].summary) for name in names), *options]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _section_write(formatter, "Commands", EVERYDAY)
        formatter.write_paragraph()
        formatter.write_text("`memvet help --all` lists the rest; `memvet help NAME` explains one.")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("MEMVET_DEBUG"):
                raise
            from base.database import explain

            message = explain(error) or (
                f"Unexpected {type(error).__name__}: {error}. This is a bug in memvet; "
                "MEMVET_DEBUG=1 shows where."
            )
            if wants_json():
                emit({"error": message}, "")
            raise click.ClickException(reveal(message)) from error


def _unknown(name: str) -> str:
    from difflib import get_close_matches

    word = name.lower()[:40]
    begun = [command for command in COMMANDS if len(word) > 1 and command.startswith(word)]
    near = [_MEANT[word]] if word in _MEANT else begun or get_close_matches(word, COMMANDS, 2, 0.7)
    guesses = " or ".join(f"`memvet {command}`" for command in near)
    return f"No such command {name!r}." + f" Did you mean {guesses}?" * bool(near)


def _section_write(formatter: click.HelpFormatter, title: str, names: Iterable[str]) -> None:
    with formatter.section(title):
        formatter.write_dl([(f"{name:10}", COMMANDS[name].summary) for name in names])


@click.command("help")
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
@click.option("--all", "lists_all", is_flag=True, help="List every command, by topic.")
@click.pass_context
def help_(context: click.Context, words: tuple[str, ...], lists_all: bool) -> None:
    """List the everyday commands, or describe one in full."""
    command: click.Command | None = cli
    context = context.find_root()
    for word in words:
        if not isinstance(command, click.Group):
            break
        _, command, _ = command.resolve_command(context, [word])
        if command is None:
            context.fail(_unknown(word))
        context = click.Context(command, parent=context, info_name=word)
    if words or not lists_all:
        click.echo(context.get_help())
        return
    formatter = context.make_formatter()
    for title, names in SECTIONS.items():
        _section_write(formatter, title, names)
    click.echo(formatter.getvalue(), nl=False)


def _use_home(_context: click.Context, _option: click.Parameter, home: str | None) -> None:
    if home:
        os.environ["MEMVET_HOME"] = home


@click.group(cls=Dispatcher, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="memvet")
@click.option(
    "--home",
    metavar="DIR",
    expose_value=False,
    callback=_use_home,
    help="The data folder; the same as MEMVET_HOME.",
)
def cli() -> None:
    """One memory for all your agents, holding only what you approved."""
    streams_widen()
    click.get_current_context().obj = lambda: import_module("sharing.reach").REACH
