"""Telling the user's words from the rest of what Codex sends in the user's name."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from history.events import Record, relayed_record
from history.readers._common import string_of
from history.readers._fields import object_of
from history.readers._tolerant import objects_of, parsed
from history.source import State

_INJECTED = re.compile(
    r"\s*(?:# AGENTS\.md|</?image\b|Another language model started to solve this problem"
    r"|<(?:environment_context|INSTRUCTIONS|user_instructions|skill|recommended_plugins"
    r"|turn_aborted|subagent_notification|user_shell_command|user_action|hook_prompt"
    r"|goal_context|codex_internal_context|permissions instructions)[ >])"
)
# An editor or the app puts its context first, and then this heading.
_CONTEXT = re.compile(
    r"\s*+(?:# |<in-app-browser-context\b).*?## My request(?: for Codex)?:", re.DOTALL
)
_USERS_COMMENTS = re.compile(r'^# \w+ comments:|"annotation": ?"[^"]', re.MULTILINE)
_STOCK_OPENINGS = (
    "A previous agent produced the plan below",
    "PLEASE IMPLEMENT THIS PLAN:\n",
    "Generate a file named AGENTS.md that serves as a contributor guide",  # `/init`
)
_REPLIES = re.compile(
    r"\s*<send_user_message_question_reply>(.*)</send_user_message_question_reply>\s*", re.DOTALL
)
_RECENT_OPTIONS = 100


def prompt_texts(blocks: Iterable[str]) -> list[str]:
    """Give a message's one prompt, or none if it is all context. An image alone is an empty one."""
    own = [_without_context(text) for text in blocks if not _INJECTED.match(text)]
    return ["\n".join(own)] if own else []


def prompt_records(prompt: Record, state: State) -> Iterator[Record]:
    """Give the records that a prompt stands for. An option that was picked gives none."""
    wrapped = _REPLIES.fullmatch(prompt.text)
    if wrapped and (replies := objects_of(parsed(wrapped[1]))):
        for answer in (string_of(reply.get("answer")) for reply in replies):
            if _digest(answer) not in state.get("options", ()):
                yield prompt._replace(text=answer)
    elif prompt.text.lstrip().startswith(_STOCK_OPENINGS):
        yield relayed_record(prompt.text, prompt.time)
    else:
        yield prompt


def options_note(call: dict[str, Any], state: State) -> None:
    """Remember the options of a question whose answer will come as a prompt."""
    if call.get("name") == "request_user_input_async":
        questions = objects_of(object_of(parsed(call.get("arguments"))).get("questions"))
        offered = [_digest(string_of(o)) for one in questions for o in one.get("options") or ()]
        state["options"] = [*state.get("options", ()), *offered][-_RECENT_OPTIONS:]


def _without_context(text: str) -> str:
    context = _CONTEXT.match(text)
    return text[context.end() :] if context and not _USERS_COMMENTS.search(context[0]) else text


def _digest(text: str) -> int:
    return zlib.crc32(text.strip().encode(errors="replace"))
