"""The steps of set-up that choose a distiller, and give it the past sessions."""

import math
import shutil
import textwrap
from collections.abc import Callable

from base.config import setting
from base.console import note
from base.errors import Refusal
from base.text.tokens import tokens_for_length
from base.text.wording import count
from capture.commands import past_distill
from capture.jobs import jobs_for_latest
from capture.model.process import program_find
from capture.model.prompt import INSTRUCTIONS
from capture.model.window import WINDOW_BYTES
from capture.models import Job
from capture.tickets import worker_wake
from history.commands.indexing import index_refresh
from hosts.clients import client_named
from ledger.benefit import agent_cost, money
from memvet.setup.dialogue import Dialogue
from review.audit import Authority
from review.settings import settings_grant

DISTILLERS = ("claude", "codex")
_JOBS = "memvet distill --jobs --all-projects"
_FIRST_PASS_SESSIONS = 20  # when a model reads them
_LOCAL_PASS = "Look through all your past sessions for rules that you stated (free, local)"


def distiller_choose(
    dialogue: Dialogue, wanted: str | None, authenticate: Callable[[], Authority]
) -> bool:
    """Ask who is to read finished sessions. Returns whether that has changed."""
    if not (agent := wanted or _distiller_ask(dialogue)):
        return False
    choice = {"distill_with": "command", "distill_command": agent}
    if agent == "rules":
        choice = {"distill_with": "rules"}
    if dialogue.dry_run or all(setting(key) == value for key, value in choice.items()):
        return False
    if agent != "rules" and not program_find(agent):
        dialogue.fail(f"There is no program {agent!r} on PATH to distil with.")
        return False
    try:
        settings_grant(choice, by=authenticate())
    except Refusal as refusal:
        dialogue.fail(f"The distiller was not changed. {refusal}")
        return False
    note(f"Finished sessions will be distilled with {agent}.")
    return True


def local_pass_due() -> list[str]:
    """The free look through past sessions, as a line for the list of changes, if it is due."""
    return [_LOCAL_PASS] if _is_first_time() and setting("distill_with") == "rules" else []


def first_pass(dialogue: Dialogue, wanted: bool | None, *, has_new_distiller: bool) -> None:
    """Offer to distil the sessions from before memvet, or before its new distiller."""
    is_due = has_new_distiller or _is_first_time()
    if not (wanted or (wanted is None and dialogue.asks_all and is_due)):
        return
    if setting("distill_with") == "rules":
        if dialogue.is_all_agreed or dialogue.agreed(f"{_LOCAL_PASS}?", wanted):
            tally = past_distill()
            dialogue.report["proposed"] += tally.proposed
            made = count(tally.proposed, "proposal")
            done = f"Distilled {count(tally.sessions, 'past session')} into {made}."
            note(done if tally.sessions else "There is no past session to look through.")
            if tally.faults or tally.pause:
                note(f"Some are not finished; `{_JOBS}` shows why.")
        return
    question = (
        f"Also send it your {_FIRST_PASS_SESSIONS} latest sessions, of any project, "
        "within that daily cap?"
    )
    if not has_new_distiller:
        question = f"Send your {_FIRST_PASS_SESSIONS} latest sessions to the distilling model?"
    if dialogue.agreed(question, wanted, default=False):
        index_refresh()
        sessions = count(len(jobs_for_latest(_FIRST_PASS_SESSIONS)), "session")
        worker_wake()
        note(f"Distilling {sessions} in the background; `{_JOBS}` shows how far it is.")


def _distiller_ask(dialogue: Dialogue) -> str | None:
    is_open = setting("distill") == "on" and setting("distill_with") == "rules"
    agents = list(filter(program_find, DISTILLERS)) if is_open else []
    if agents and not dialogue.asks_extras:
        command = f"memvet setup --distill-with {agents[0]}"
        dialogue.report["steps"].append(f"To have your agent read finished sessions, `{command}`.")
    elif agents:
        note(_distilling_offer())
        for agent in agents:
            if dialogue.agreed(f"Distil with {client_named(agent).title}?", None, default=False):
                return agent
    return None


def _is_first_time() -> bool:
    return setting("distill") == "on" and not Job.objects.exists()


def _distilling_offer() -> str:
    tokens = 1000 * math.ceil(tokens_for_length(WINDOW_BYTES + len(INSTRUCTIONS)) / 1000)
    calls = setting("distill_daily_calls")
    return textwrap.fill(
        "When a session ends, memvet looks in it for explicit rules, such as “from now on”. Your "
        "own agent can read it instead, for what you only implied. That sends parts of each "
        "session, with secrets masked, to the agent's provider, on your account. A call is about "
        f"{tokens:,} input tokens, a long session takes several, and the cap is {calls:,} calls a "
        f"day: about {money(agent_cost(tokens * calls))} of input at {money(agent_cost(10**6))} a "
        "million tokens, or that much of your plan's allowance.",
        width=min(shutil.get_terminal_size().columns, 100) - 1,
    )
