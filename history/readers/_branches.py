"""Finding rewinds in a transcript whose rows are a tree, each naming the row before it."""

from collections.abc import Iterator

from history.events import MOST_TURNS_BACK, Event, Rewind, Turn
from history.source import State

_OFFSHOOTS = 50


def follow_row(id_: str, parent: str, state: State, *, is_prompt: bool) -> Iterator[Event]:
    """Call it for each row, before giving its records. The first row has no parent.

    A prompt that follows the same row as an earlier prompt takes the place of that turn and of all
    after it. Other rows may lie in between, but they prove nothing alone: a late hook's row or a
    parallel call's result also shares its parent.
    """
    if not id_:
        return
    id_, parent = id_[-12:], parent[-12:]  # the state is saved with the file's place
    turns: dict[str, str] = state.setdefault("turns", {})  # each prompt, by the row before it
    offshoots: dict[str, str] = state.setdefault("offshoots", {})
    state["is_linked"] = state.get("is_linked") or bool(parent)
    fork = offshoots.get(parent, parent)
    if not is_prompt:
        if parent and fork in turns:
            offshoots[id_] = fork
            _trim(offshoots, _OFFSHOOTS)
        return
    if not state["is_linked"] and turns:  # these rows are no tree
        return
    if id_ in turns.values():  # written again
        return
    yield from _rewind_to(fork, turns)
    offshoots.clear()
    turns[fork] = id_
    _trim(turns, MOST_TURNS_BACK)
    yield Turn()


def follow_cut(leaf: str, state: State, *, prompt: str = "") -> Iterator[Event]:
    """Call it for a note that the session was rewound, which no prompt need follow.

    `leaf` is the last row that stays, if any, and `prompt` the first that goes, if the note says.
    """
    turns: dict[str, str] = state.get("turns", {})
    if prompt:
        fork = next((before for before, id_ in turns.items() if id_ == prompt[-12:]), None)
    elif leaf:
        fork = state.get("offshoots", {}).get(leaf[-12:], leaf[-12:])
    else:
        fork = next(iter(turns), None)
    yield from _rewind_to(fork, turns)


def _rewind_to(fork: str | None, turns: dict[str, str]) -> Iterator[Event]:
    if fork in turns:
        undone = list(turns)[list(turns).index(fork) :]
        yield Rewind(len(undone))
        for before in undone:
            del turns[before]


def _trim(recent: dict[str, str], size: int) -> None:
    if len(recent) > size:
        del recent[next(iter(recent))]
