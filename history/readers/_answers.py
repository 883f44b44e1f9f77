"""What the user typed in answer to an agent's question, which clients save as a tool's result."""

from collections.abc import Iterator
from typing import Any

from history.events import Record
from history.readers._common import string_of
from history.readers._fields import object_of
from history.readers._tolerant import Row, objects_of

_NO_ANSWER = ("[No preference]", "(notes only)", "[User dismissed", "[User did not answer")


def answer_records(answers: Any, questions: Any, time: float | None) -> Iterator[Record]:
    """Give a record for each typed answer. An option that was picked is in the agent's words."""
    asked = objects_of(questions)
    labels = _labels(asked)
    picks = sorted(_labels([one for one in asked if one.get("multiSelect")]), key=len, reverse=True)
    for answer in _texts(answers):
        # Several picks are joined with commas, and what was typed comes last.
        while answer not in labels and (
            pick := next((p for p in picks if answer.startswith(f"{p}, ")), "")
        ):
            answer = answer[len(pick) + 2 :]
        if answer and answer not in labels and not answer.startswith(_NO_ANSWER):
            yield Record("user", answer, time)


def _labels(questions: list[Row]) -> set[str]:
    options = (option for question in questions for option in objects_of(question.get("options")))
    return {string_of(option.get("label")) for option in options}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for item in value if isinstance(value, list) else object_of(value).values():
            yield from _texts(item)
