"""What the server has not taken yet: proposals, votes and ledger entries, one file each.

A file goes only after the server's answer, and has a key that the server remembers. So each
arrives at least once, and the server counts it at most once.
"""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from base.errors import Flood, Refusal
from base.grants import granted
from base.home import home_path
from base.scope import Scope
from base.text.wording import count
from ledger.caller import Caller
from ledger.outgoing import entries_folder, entry_paths
from memory.ids import id_parse
from recall.source import BATCH_ENTRIES, BATCH_PROPOSALS, INTAKE_TOOL, Reply
from remote.link import Link
from remote.wire import CALL_SECONDS, ServerFault, TooLarge, Unavailable, tool_request

T = TypeVar("T")

MAX_WAITING = 10_000  # proposals; more are refused
MAX_ENTRIES = 50_000  # votes and ledger entries; the oldest make room
_BATCH_BYTES, _BATCH_SECONDS = 250_000, 10
_PROPOSALS_SECONDS = 30  # the server may have to load a model
_STARTING_SECONDS = 5  # a flush that has not begun by then never will
_NOBODY = Caller("", "", "cli", Scope(()))
_MOST_FAULTS = 10  # one may be that proposal's own; this many are the server's


class Parcel(NamedTuple):
    key: str
    url: str  # the server that it was meant for
    caller: Caller
    arguments: dict[str, Any]
    refusal: str = ""

    @property
    def cards(self) -> set[str]:
        """Those that it would change."""
        ids = set()
        for word in str(self.arguments.get("replaces", "")).split():
            with suppress(Refusal):
                ids.add(id_parse(word))
        return ids


@dataclass
class Flushed:
    sent: int = 0  # proposals
    refused: int = 0
    entries: int = 0  # votes and ledger entries
    dropped: int = 0  # entries that the server would not count, or that made room
    obstacle: str = ""  # why some still wait


class Waiting(NamedTuple):
    proposals: int
    votes: int
    entries: int

    def __str__(self) -> str:
        """Such as `1 proposal, 2 votes`; empty if nothing waits."""
        entries = f"{self.entries:,} ledger {'entry' if self.entries == 1 else 'entries'}"
        parts = (count(self.proposals, "proposal"), count(self.votes, "vote"), entries)
        return ", ".join(part for part, number in zip(parts, self, strict=True) if number)


def waiting_folder() -> Path:
    return home_path() / "outbox"


def refused_folder() -> Path:
    return waiting_folder() / "refused"


def parcel_paths(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob("*.json"))


def parcel_new(link: Link, arguments: dict[str, Any], *, caller: Caller) -> Parcel:
    return Parcel(f"{time.time_ns():020}-{os.urandom(12).hex()}", link.url, caller, arguments)


def parcel_send(parcel: Parcel, link: Link) -> Reply:
    """Send it for an agent that waits, after the ledger entries that say what its session had."""
    with suppress(ServerFault):
        _entries_send(link, entry_paths(link.url)[:BATCH_ENTRIES], Flushed(), CALL_SECONDS)
    return tool_request(
        link, "memory_propose", parcel.arguments, caller=parcel.caller, key=parcel.key
    )


def parcel_keep(parcel: Parcel) -> None:
    if len(parcel_paths(waiting_folder())) >= MAX_WAITING:
        raise Flood(
            f"Not kept: {MAX_WAITING:,} proposals already wait for the server; "
            "`memvet server flush` says why."
        )
    _write(parcel)


def parcels_read(folder: Path) -> Iterator[Parcel]:
    """A file that can't be read comes as a refused parcel with no arguments."""
    for path in parcel_paths(folder):
        try:
            fields = json.loads(path.read_bytes())
            scope = Scope(tuple(map(str, fields["project"])))
            client, session, surface = (str(fields[n]) for n in ("client", "session", "surface"))
            caller = Caller(client, session, surface, scope)
            arguments = dict(fields["arguments"])
            yield Parcel(path.stem, fields["url"], caller, arguments, fields["refusal"])
        except FileNotFoundError:
            continue  # just sent by another process
        except (ValueError, LookupError, TypeError, RecursionError):
            yield Parcel(path.stem, "", _NOBODY, {}, "Its file is damaged.")


def outbox_flush(link: Link, *, again: bool = False) -> Flushed:
    """Send what waits; with `again`, also what was refused. The lock only saves requests."""
    from filelock import FileLock

    with FileLock(home_path() / "outbox.lock"):
        _wanted_path().unlink(missing_ok=True)
        if again:
            _requeue(link)
        done = Flushed()
        try:
            _flush(link, done)
        except Unavailable as error:
            done.obstacle = str(error)
        done.dropped += _entries_trim(link.url)
    with suppress(FileNotFoundError):
        _wanted_path().unlink()  # whoever left it met the lock, and started no process
        outbox_flush_soon()
    return done


def outbox_flush_soon() -> None:
    """Flush in a process of its own, so that no agent waits, unless one is about to begin."""
    with suppress(OSError):
        if 0 <= time.time() - _wanted_path().stat().st_mtime < _STARTING_SECONDS:
            return
    folders = waiting_folder(), entries_folder(granted("server") or "")
    if any(any(folder.glob("*.json")) for folder in folders):
        from base.detach import job_start

        with suppress(OSError):
            _wanted_path().touch()
        job_start("server", "flush", lock=home_path() / "outbox.lock", pause=0)


def _wanted_path() -> Path:
    return home_path() / "outbox.wanted"


def outbox_waiting(url: str) -> Waiting:
    types = Counter(path.suffixes[0] for path in entry_paths(url))
    return Waiting(len(parcel_paths(waiting_folder())), types[".vote"], types[".delivery"])


def outbox_lines(url: str, *, waiting: bool = True) -> list[str]:
    """For agents, so without the proposals' words."""
    lines = []
    if waiting and (what := str(outbox_waiting(url))):
        lines.append(f"Waiting on this machine to be sent: {what}.")
    if number := len(parcel_paths(refused_folder())):
        lines.append(
            f"Refused by the server and kept for the user (`memvet server`): "
            f"{count(number, 'proposal')}."
        )
    return lines


def _flush(link: Link, done: Flushed) -> None:
    """Ledger entries go first: a proposal that repeats a card asks whether its session had it."""
    try:
        _entries_send(link, entry_paths(link.url), done, _BATCH_SECONDS)
    except ServerFault as error:
        done.obstacle = str(error)
    _parcels_send(link, done)
    _erased_forget(link)


def _entries_send(link: Link, paths: list[Path], done: Flushed, seconds: float) -> None:
    def send(batch: list[tuple[Path, Any]]) -> None:
        taken = _intake(link, seconds, entries=[entry for _, entry in batch])["entries"]
        done.entries += taken
        done.dropped += len(batch) - taken
        for path, _ in batch:
            path.unlink(missing_ok=True)

    def drop(path: Path, _reason: str) -> None:
        done.dropped += 1
        path.unlink(missing_ok=True)

    for batch in _batches(_entries_read(paths), BATCH_ENTRIES):
        _send_in_halves(batch, send, drop)


def _entries_read(paths: list[Path]) -> Iterator[tuple[Path, Any]]:
    for path in paths:
        try:
            yield path, json.loads(path.read_bytes())
        except FileNotFoundError:
            continue  # just sent by another process
        except (ValueError, RecursionError):
            yield path, None  # the server drops it, as any that it can't read


def _entries_trim(url: str) -> int:
    """Drop what is over the limit: the oldest ledger entries first, and votes last."""
    paths = sorted(entry_paths(url), key=lambda path: path.name.endswith(".vote.json"))
    for path in (excess := paths[:-MAX_ENTRIES]):
        path.unlink(missing_ok=True)
    return len(excess)


def _parcels_send(link: Link, done: Flushed) -> None:
    faults = 0

    def send(batch: list[tuple[Parcel, Any]]) -> None:
        nonlocal faults
        fates = _intake(link, _PROPOSALS_SECONDS, proposals=[f for _, f in batch])["proposals"]
        for (parcel, _), fate in zip(batch, fates, strict=True):
            if "wait" in fate:
                faults, done.obstacle = faults + 1, f"On the server: {fate['wait']}"
            elif "refused" in fate:
                refuse(parcel, fate["refused"])
            else:
                (waiting_folder() / f"{parcel.key}.json").unlink(missing_ok=True)
                done.sent += 1

    def refuse(parcel: Parcel, reason: str) -> None:
        if parcel.arguments:
            _write(parcel._replace(refusal=reason))
        refused_folder().mkdir(exist_ok=True)
        name = f"{parcel.key}.json"
        (waiting_folder() / name).replace(refused_folder() / name)
        done.refused += 1

    def forms() -> Iterator[tuple[Parcel, Any]]:
        for parcel in parcels_read(waiting_folder()):
            if parcel.url == link.url:
                yield parcel, _fields(parcel) | {"key": parcel.key}
            else:  # one server's proposals are not another's to read
                refuse(parcel, f"It was meant for {parcel.url}.")

    for batch in _batches(forms(), BATCH_PROPOSALS):
        _send_in_halves(batch, send, refuse)
        if faults >= _MOST_FAULTS:
            return


def _erased_forget(link: Link) -> None:
    """Delete the proposals that would change a card which the server has erased."""
    kept = {
        folder / f"{parcel.key}.json": parcel.cards
        for folder in (waiting_folder(), refused_folder())
        for parcel in parcels_read(folder)
        if parcel.url == link.url
    }
    cards = sorted(set().union(*kept.values()))
    for start in range(0, len(cards), BATCH_ENTRIES):
        erased = _intake(link, _BATCH_SECONDS, cards=cards[start : start + BATCH_ENTRIES])["erased"]
        for path, changed in kept.items():
            if not changed.isdisjoint(erased):
                path.unlink(missing_ok=True)


def _batches(items: Iterable[tuple[T, Any]], most: int) -> Iterator[list[tuple[T, Any]]]:
    """Group items, each with what is sent for it, into requests of a modest size."""
    batch: list[tuple[T, Any]] = []
    size = 0
    for item in items:
        size += (own := len(json.dumps(item[1])))
        if batch and (len(batch) == most or size > _BATCH_BYTES):
            yield batch
            batch, size = [], own
        batch.append(item)
    if batch:
        yield batch


def _send_in_halves(
    batch: list[tuple[T, Any]],
    send: Callable[[list[tuple[T, Any]]], None],
    give_up: Callable[[T, str], None],
) -> None:
    """Send a batch, and halve it for as long as a proxy finds it too large."""
    try:
        send(batch)
    except TooLarge as error:
        if not (half := len(batch) // 2):
            give_up(batch[0][0], str(error))
            return
        _send_in_halves(batch[:half], send, give_up)
        _send_in_halves(batch[half:], send, give_up)


def _intake(link: Link, seconds: float, **batch: list[Any]) -> dict[str, Any]:
    """The server's account of a batch. Without one, nothing in the batch counts as sent."""
    try:
        facts = tool_request(link, INTAKE_TOOL, batch, caller=_NOBODY, seconds=seconds).facts
    except (Unavailable, TooLarge):
        raise
    except Refusal as error:
        raise ServerFault(f"The server at {link.url} took no batch: {error}") from None
    match facts:
        case {"entries": int(), "proposals": list(fates), "erased": list()}:
            if len(fates) == len(batch.get("proposals", ())):
                return dict(facts)
    raise ServerFault(f"The server at {link.url} gave no account of a batch.")


def _requeue(link: Link) -> None:
    for parcel in parcels_read(refused_folder()):
        if parcel.arguments:
            _write(parcel._replace(url=link.url, refusal=""))
            (refused_folder() / f"{parcel.key}.json").unlink(missing_ok=True)
    folder = entries_folder(link.url)
    for path in list(folder.parent.glob("*/*.json")):  # the server may have a new address
        folder.mkdir(exist_ok=True)
        path.replace(folder / path.name)


def _write(parcel: Parcel) -> None:
    from base.files import write_atomically

    text = json.dumps(_fields(parcel), indent=1)
    write_atomically(waiting_folder() / f"{parcel.key}.json", text.encode())


def _fields(parcel: Parcel) -> dict[str, Any]:
    return {
        "url": parcel.url,
        "project": parcel.caller.scope.names_to_send,
        "client": parcel.caller.client,
        "session": parcel.caller.session,
        "surface": parcel.caller.surface,
        "arguments": parcel.arguments,
        "refusal": parcel.refusal,
    }
