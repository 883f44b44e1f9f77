"""`memvet sync`."""

import os
from collections import Counter
from contextlib import chdir
from pathlib import Path

import click

from base.console import emit, json_option, note
from base.git import git_output
from base.scope import scope_of
from base.text.wording import count
from recall.commands import source_here
from transfer.publishing import FOLDER
from transfer.syncing.run import checkout_sync

_MOST_COMMITS = 10
_NOUNS = {"edit": "edit", "create": "addition", "retire": "retirement"}


@click.command()
@click.option("--this-branch", is_flag=True, help="Even if it is not the default branch.")
@click.option("--background", "folder", hidden=True, default=".")
@json_option
def sync(this_branch: bool, folder: str) -> None:
    """Propose what has changed in published cards and imported rules.

    It also runs by itself, when a session starts or ends on the default branch. In client mode,
    it fetches the server's cards instead.
    """
    if folder == "." and (fetched := source_here().refresh()).text:  # in client mode
        emit(fetched.facts, fetched.text)
        if os.path.lexists((scope_of(Path.cwd()).checkout or Path.cwd()) / FOLDER):
            note(f"{FOLDER}/ was not read. To take it in, run `memvet sync` on the server.")
        return
    with chdir(folder):
        report = checkout_sync(any_branch=this_branch, is_client=bool(source_here().address))
    for fault in report.faults:
        note(f"Skipped {fault.place}: {fault.cause}")
    actions = Counter(proposal.action for proposal in report.proposals)
    made = ", ".join(count(actions[name], noun) for name, noun in _NOUNS.items() if actions[name])
    lines = [f"Queued {made}; review with `memvet open`." if made else "Nothing new to propose."]
    commits = [*report.commits]
    lines += [f"  {c.id[:7]}  {c.author}  {c.subject}" for c in commits[:_MOST_COMMITS]]
    if commits[_MOST_COMMITS:]:
        lines.append(f"  and {count(len(commits) - _MOST_COMMITS, 'more commit')}")
    if conflicts := [p.id for p in report.proposals if p.is_outdated]:
        lines.append(f"Conflict with your own edit, to decide by itself: {', '.join(conflicts)}.")
    if report.withdrawn:
        lines.append(f"Withdrew {count(report.withdrawn, 'proposal')} that the files overtook.")
    if report.is_other_branch and git_output(Path(folder), "rev-parse") is None:
        lines.append(
            "Git is missing or can't read this checkout; `git status` says why. "
            "To take in its files anyway, add --this-branch."
        )
    elif report.is_other_branch:
        lines.append("This is not the default branch; to take in its files, add --this-branch.")
    facts = {
        "proposed": len(report.proposals),
        "withdrawn": report.withdrawn,
        "proposals": [
            {"id": p.id, "action": p.action, "card": p.card_id} for p in report.proposals
        ],
        "commits": [commit._asdict() for commit in commits],
        "conflicts": conflicts,
        "other_branch": report.is_other_branch,
        "faults": [{"file": p.file, "line": p.line, "cause": cause} for p, cause in report.faults],
    }
    emit(facts, lines)
