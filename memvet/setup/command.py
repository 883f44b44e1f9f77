"""`memvet setup`: its options, the first reviewer, and the order of its steps."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import chain

import click

from base.console import emit, json_option, note
from base.errors import Refusal
from base.text.wording import count
from history.copies.folders import keeping_told
from memvet.setup import steps
from memvet.setup.dialogue import Dialogue
from memvet.setup.distilling import DISTILLERS, distiller_choose, first_pass, local_pass_due
from remote.choice import source_choose
from review.audit import Authority
from review.commands.password import Keyholder
from review.models import Reviewer
from review.queue import queue_list
from review.reviewers import password_check, reviewer_add, reviewer_authenticate
from review.store import reviewer_require


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Connect and import all that is found, unasked.")
@click.option("--reviewer", "name", metavar="NAME", default="owner", show_default=True)
@click.option("--password-stdin", is_flag=True, help="Read the reviewer's password there.")
@click.option("--model/--no-model", default=None, help="Download the model; --yes alone doesn't.")
@click.option("--import/--no-import", "imports", default=None, help="Queue your memory files.")
@click.option("--shell/--no-shell", default=None, help="Record commands; --yes alone doesn't.")
@click.option(
    "--distill-with",
    type=click.Choice([*DISTILLERS, "rules"]),
    help="Send finished sessions to this agent, at your cost; --yes alone doesn't.",
)
@click.option("--past/--no-past", default=None, help="Distil past sessions; --yes alone doesn't.")
@click.option("--dry-run", is_flag=True, help="Only show what it would change.")
@json_option
def setup(
    yes: bool,
    name: str,
    password_stdin: bool,
    model: bool | None,
    imports: bool | None,
    shell: bool | None,
    distill_with: str | None,
    past: bool | None,
    dry_run: bool,
) -> None:
    """Connect every agent on this machine. Safe to run again."""
    dialogue = Dialogue(yes=yes, dry_run=dry_run)
    authenticate = _reviewer_set_up(dialogue, Keyholder(name, password_stdin))
    if not dry_run:
        reviewer_require()
    imports = False if source_choose().address else imports  # the server has the cards
    offers = chain(
        steps.clients_offer(dialogue),
        steps.model_offer(dialogue, model),
        steps.memory_offer(dialogue, imports),
    )
    dialogue.offer(offers, besides=local_pass_due() if past is None else [])
    if imports is not False:
        steps.published_take(dialogue)
    dialogue.extras(is_open=shell is None or distill_with is None)
    steps.shell_connect(dialogue, shell)
    has_new_distiller = distiller_choose(dialogue, distill_with, authenticate)
    first_pass(dialogue, past, has_new_distiller=has_new_distiller)
    signs_in = f"; sign in as {name}" if "recovery_code" in dialogue.report else ""
    waiting = queue_list(None).count()
    lines = [
        "",
        keeping_told(),
        "",
        *(f"To do: {step}" for step in dialogue.report["steps"]),
        "",
        *([f"Waiting for your review: {count(waiting, 'proposal')}."] if waiting else []),
        "When you correct an agent, it proposes a card. Once you approve it, every agent has it.",
        f"  memvet open     shows the proposals, for you to approve{signs_in}",
        "  memvet distill  proposes the rules that you stated in a project's past sessions",
        "  memvet doctor   checks that it all works",
        "For Tab completion, see `memvet completion --help`.",
    ]
    emit(dialogue.report, ["Nothing was changed."] if dry_run else lines)
    if dialogue.report["failures"]:
        raise click.exceptions.Exit(1)


def _reviewer_set_up(dialogue: Dialogue, keyholder: Keyholder) -> Callable[[], Authority]:
    """Add the first reviewer, if there is none. Returns what signs a reviewer in later."""
    name = keyholder.name or ""
    if Reviewer.objects.exists() or dialogue.dry_run:
        if not Reviewer.objects.filter(name=name).exists():
            keyholder = keyholder._replace(name=None)  # the only one, whatever their name
        return keyholder.authenticate
    if not (keyholder.uses_stdin or sys.stdin.isatty()):
        return keyholder.authenticate
    note("Only a reviewer's password makes anything memory, so keep it from your agents.")
    password = _new_password(keyholder)
    code = reviewer_add(name=name, password=password, surface="cli")
    dialogue.report["recovery_code"] = code
    note(f"Recovery code for {name}, shown only now: {code}\n")
    return partial(reviewer_authenticate, name=name, password=password, surface="cli")


def _new_password(keyholder: Keyholder) -> str:
    """A person is asked again for one that won't do."""
    while True:
        password = keyholder.ask(f"New password for {keyholder.name}", twice=True)
        try:
            password_check(password)
        except Refusal as refusal:
            if keyholder.uses_stdin:
                raise
            note(str(refusal))
        else:
            return password
