"""`memvet publish`."""

from pathlib import Path

import click

from base.console import emit, json_option, note
from base.errors import Refusal
from base.scope import scope_of
from base.text.wording import count
from review.commands.password import Keyholder, any_keyholder_options
from transfer.publishing import FOLDER
from transfer.publishing.agents_md import Rules, block_update
from transfer.publishing.commits import is_ignored
from transfer.publishing.outgoing import project_publish, publication_plan


@click.command()
@click.option(
    "--agents-md", is_flag=True, help="Also keep them in a marked block of AGENTS.md, from now on."
)
@any_keyholder_options
@json_option
def publish(agents_md: bool, keyholder: Keyholder) -> None:
    """Write this project's cards to .memvet/cards/, for git. Needs a reviewer's password.

    Global and private cards are left out, and so is a file with a change that you have not taken
    in. Teammates get the files as proposals.
    """
    if address := click.get_current_context().meta["source"].address:
        raise Refusal(
            f"Your cards are on {address}, which shares them already. To publish them, run "
            "`memvet publish` on that server, in a checkout of this project."
        )
    scope = scope_of(Path.cwd())
    root, proposed = scope.checkout or Path.cwd(), 0
    block_update(root, Rules(), create=agents_md)  # it refuses before anything is written
    if keyholder.would_type:  # let a person see what their password is for
        plan = publication_plan(root, scope)
        proposed = plan.proposed
        for verb, names in ("write ", plan.written), ("remove", plan.removed):
            for name in names:
                note(f"{verb} {FOLDER}/{name}")
        if block := block_update(root, plan.rules, create=agents_md):
            note(f"write  {block.path.name}")
    done = project_publish(root, scope, by=keyholder.authenticate())
    proposed += done.proposed
    for name, cause in done.held.items():
        note(f"Left {FOLDER}/{name}: {cause}")
    lines = [f"Nothing to write in {FOLDER}/."]
    if done.steps:
        changed = f"Wrote {count(len(done.written), 'file')} and removed {len(done.removed)}"
        lines = [f"{changed} in {FOLDER}/. Commit that folder to share it."]
    if block := block_update(root, done.rules, create=agents_md):
        block.write()
        lines.append(f"Wrote the block of rules in {block.path.name}.")
    if proposed:
        lines.append(f"Queued {count(proposed, 'change')} from there; review with `memvet open`.")
    if is_ignored(root):
        note(f"Git ignores {FOLDER}/, so nobody will get it; take it out of .gitignore.")
    facts = {
        "folder": str(root / FOLDER),
        "written": done.written,
        "removed": done.removed,
        "held": [{"file": name, "cause": cause} for name, cause in done.held.items()],
        "proposed": proposed,
        "agents_md": bool(block),
    }
    emit(facts, lines)
