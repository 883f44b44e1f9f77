"""What a reader finds in a file."""

from typing import NamedTuple

ROLES = ("user", "assistant", "reasoning", "tool_call", "tool_result", "command", "output")
DIALOGUE = ("user", "assistant", "command")
RESULTS = ("tool_result", "output")
REFUSED_BY_GUARD = "(refused by a guard)"  # stands for the result of a call that was never made
RELAY_TOOL = "message"  # what another agent or a service sent in the user's place is its result
MOST_TURNS_BACK = 200  # that a rewind can take back


class Session(NamedTuple):
    """The records that follow belong to this session. Said again, it fills in what it gives."""

    id: str
    folder: str = ""  # where the agent worked
    title: str = ""
    parent: str = ""  # of a fork or a subagent
    is_fork: bool = False  # needed only if a fork may not repeat its parent's turns


class Record(NamedTuple):
    role: str
    text: str
    time: float | None = None  # seconds since 1970; None takes the last one known
    failed: bool | None = False  # None for a run whose ending nobody recorded
    tool: str = ""
    call: str = ""  # pairs a tool's call with its result
    identity: str = ""  # the same in a fork's copy; needed only if the copy's time differs
    repeat: int = 0  # the least number that its key may have, among records of the same text


def relayed_record(text: str, time: float | None, identity: str = "") -> Record:
    """Make a record of text that stands in the user's place, but that the user didn't write."""
    return Record("tool_result", text, time, None, RELAY_TOOL, identity=identity)


class Turn(NamedTuple):
    """The records that follow are a new turn. Only a reader that can find rewinds says so."""

    time: float | None = None  # for a reader that sorts its events


class Rewind(NamedTuple):
    """The user took back the latest turns. They can still be found, but are not distilled."""

    turns: int


class RewindBetween(NamedTuple):
    """The user took back what was said between two times, which may be in another file."""

    since: float
    until: float


class Branch(NamedTuple):
    """From here on, the session works on this git branch."""

    name: str


class Skip(NamedTuple):
    """Something that should have been read, and could not be. The cause holds none of its text."""

    cause: str


Event = Session | Record | Turn | Rewind | RewindBetween | Branch | Skip
