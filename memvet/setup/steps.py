"""The steps of set-up that connect agents and the shell, and bring in the model and memory."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from base.config import setting
from base.console import note
from base.database import explain
from base.errors import Refusal
from base.scope import scope_of
from base.text.wording import count
from history.terminal.shells.dialects import shell_find
from history.terminal.shells.install import hooks_are_installed, hooks_install
from hosts.clients import CLIENT_NAMES, client_named
from hosts.clients.description import Client
from hosts.configs.connection import client_connect, client_is_installed
from hosts.memory_files import MemoryFile, memory_files
from ledger.caller import shell_caller
from memory.embedding.files import NoModel, model_files, model_published
from memvet.setup.dialogue import Dialogue, Offer, short_path
from transfer.importing.run import path_import
from transfer.publishing import FOLDER
from transfer.syncing.run import checkout_sync


def clients_offer(dialogue: Dialogue) -> Iterator[Offer]:
    installed = [c for c in map(client_named, CLIENT_NAMES) if client_is_installed(c)]
    if not installed:
        note(f"Found no agent. `memvet connect` takes {', '.join(CLIENT_NAMES)}, or --print.")
    for client in installed:
        dialogue.report["clients"].append(entry := {"name": client.name, "state": "skipped"})
        if changes := _connect(dialogue, client, entry, dry_run=True):
            connect = partial(_connect, dialogue, client, entry, dry_run=False)
            yield Offer(f"Connect {client.title}", connect, details=changes)


def model_offer(dialogue: Dialogue, wanted: bool | None) -> Iterator[Offer]:
    name = setting("model")
    if wanted is False or not (published := model_published(name)):
        return
    try:
        model_files()
    except NoModel:
        yield Offer(
            f"Download the search model ({published.megabytes} MB, from Hugging Face)",
            partial(_download, dialogue, name),
            wanted or (False if dialogue.yes else None),
            otherwise="For recall by meaning, `memvet model download`.",
        )


def memory_offer(dialogue: Dialogue, wanted: bool | None) -> Iterator[Offer]:
    for file in memory_files(Path.cwd()) if wanted is not False else ():
        if new := _import(dialogue, file, dry_run=True):
            path, is_global, rules = file
            where = str(rules[0].relative_to(path)) if rules else short_path(path)
            if rules and rules[1:]:
                where += f" and {count(len(rules) - 1, 'more rules file')}"
            cards = count(new, "global card" if is_global else "card")
            queue = partial(_import, dialogue, file, dry_run=False)
            yield Offer(f"Queue {cards} from {where} for review", queue, wanted)


def published_take(dialogue: Dialogue) -> None:
    """Take in a team's cards now, as the first session's start would."""
    checkout = scope_of(Path.cwd()).checkout
    if dialogue.dry_run or not (checkout and os.path.lexists(checkout / FOLDER)):
        return
    try:
        report = checkout_sync(any_branch=False, is_client=False)
    except (Refusal, OSError) as error:
        note(f"Left out {FOLDER}/: {explain(error)}")
        return
    for fault in report.faults:
        note(f"Skipped {fault.place}: {fault.cause}")
    if report.proposals:
        dialogue.report["proposed"] += len(report.proposals)
        note(f"Queued {count(len(report.proposals), 'proposal')} from your team's {FOLDER}/.")


def shell_connect(dialogue: Dialogue, wanted: bool | None) -> None:
    if wanted is False:
        return
    if not (shell := shell_find(os.environ.get("SHELL", "pwsh" if os.name == "nt" else ""))):
        if wanted:
            dialogue.fail("SHELL names no shell that has hooks; see `memvet shell init --help`.")
        return
    question = f"Record your commands for search, by a line in {short_path(shell.profile())}?"
    try:
        if hooks_are_installed(shell):
            note(f"Your {shell.name} already records its commands.")
        elif (wanted or dialogue.asks_extras) and dialogue.agreed(question, wanted):
            hooks_install(shell)
            dialogue.report["steps"].append("Open a new terminal, to record its commands.")
        else:
            dialogue.report["steps"].append("To record commands, `memvet shell init --install`.")
    except Refusal as refusal:
        dialogue.fail(str(refusal))


def _connect(
    dialogue: Dialogue, client: Client, entry: dict[str, str], *, dry_run: bool
) -> list[str]:
    """The changes to its files. Its `entry` in the report gets the outcome."""
    try:
        done = client_connect(client=client, dry_run=dry_run)
    except Refusal as refusal:
        entry["state"] = "failed"
        dialogue.fail(f"{client.title}: {refusal}")
        return []
    if not dry_run:
        entry["state"] = "connected"
        note(f"Connected {client.title}.")
        left = (*client.steps, *done.warnings)
        dialogue.report["steps"] += [f"{client.title}: {step}" for step in left]
    elif not done.changes:
        entry["state"] = "connected"
        note(f"{client.title} is already connected.")
    return [f"{change.action} {short_path(change.path)}" for change in done.changes]


def _download(dialogue: Dialogue, name: str) -> None:
    from memory.embedding.download import model_download

    try:
        model_download(name)
    except Refusal as refusal:
        dialogue.fail(str(refusal))


def _import(dialogue: Dialogue, file: MemoryFile, *, dry_run: bool) -> int:
    """How many proposals it makes."""
    path, is_global, rules = file
    caller = shell_caller("import")
    try:
        report = path_import(path, caller=caller, is_global=is_global, files=rules, dry_run=dry_run)
    except (Refusal, OSError) as error:
        note(f"Left out {short_path(path)}: {explain(error)}")
        return 0
    if not dry_run:
        dialogue.report["proposed"] += report.proposed
        for fault in report.faults:
            note(f"Skipped {fault.place}: {fault.cause}")
    return report.proposed
