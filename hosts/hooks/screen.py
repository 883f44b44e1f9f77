"""A first look before a tool call: could any guard match? Nearly always none could.

This runs before every call, so it imports next to nothing and doesn't even parse the payload. It
only looks for each cue's words in its bytes, and may err only by saying yes.
"""

import os
import select
import sqlite3
import sys

from base.places import REPLICA_FOLDER, STORE_NAME, home_folder
from base.shell import WRITERS, program_name

MOST_BYTES = 8 * 1024 * 1024
_STDIN, _STDOUT = 0, 1
_WAIT_SECONDS = 0.5
_CUES = (
    "SELECT list.key, cue.value FROM memory_revision r"
    " CROSS JOIN memory_card card ON card.revision_id = r.id,"
    " json_each('[' || r.commands || ',' || r.paths || ']') list, json_each(list.value) cue"
    " WHERE r.guard AND card.state = 'live'"
)
_PLAIN = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
_SPACED = bytes(byte if byte in _PLAIN else 32 for byte in range(256))
_ASCII = {b"%02x" % byte: bytes([byte]) for byte in range(128)}
_WRITERS = frozenset(map(str.encode, WRITERS))
_MOST_LINKS = 40


def call_screen(client: str) -> None:
    """Answer the hook before a call, and load the rest of memvet only if a guard may match."""
    received = b""
    try:
        received = _stdin_read()
        is_unscreened = any(map(os.environ.get, ("MEMVET_TRIAL", "MEMVET_DATABASE_URL")))
        is_suspect = is_unscreened or may_match(received, _guarded_cues())
    except (OSError, sqlite3.Error):
        is_suspect = False
    if is_suspect:
        from hosts.hooks.run import hook_run

        if hook_run(client, "before-tool", received):
            return
    # Cursor, which runs Claude Code's hooks too, may stop a call whose hook prints no JSON.
    if client == "cursor" or b'"cursor_version"' in received:
        os.write(_STDOUT, b"{}\n")


def may_match(payload: bytes, cues: list[tuple[int, str]]) -> bool:
    """`cues` pairs each cue's text with 1 for a path, or 0 for a command."""
    if not cues:
        return False
    payload = _unescaped(payload)
    text = _unquoted(payload)
    commands = [cue for is_path, cue in cues if not is_path]
    if any(all(word in text for word in _command_words(cue)) for cue in commands):
        return True
    if not (globs := [_without_choices(cue) for is_path, cue in cues if is_path]):
        return False
    # A wildcard or a whole folder reaches a file without naming it.
    writes = _may_write_by_shell(text)
    if writes and any(sign in text.replace(b":[", b"").replace(b": [", b"") for sign in b"*?["):
        return True
    if writes or b"name:delete" in text.lower().replace(b" ", b""):
        globs = [_top_folder(glob) for glob in globs]
    text += _places(payload)
    return any(all(word in text for word in _words(glob)) for glob in globs)


def _stdin_read() -> bytes:
    """Windows can't wait on a pipe; there, the client's own timeout ends a read that hangs."""
    received = b""
    while len(received) < MOST_BYTES:
        is_ready = sys.platform == "win32" or select.select([_STDIN], [], [], _WAIT_SECONDS)[0]
        if not (chunk := is_ready and os.read(_STDIN, 2**20)):
            break
        received += chunk
    return received


def _unescaped(payload: bytes) -> bytes:
    """With the ASCII characters that JSON gave by number, as some encoders give `>` and `'`."""
    first, *pieces = payload.split(b"\\u00")
    return first + b"".join(_ASCII.get(p[:2].lower(), b"u00" + p[:2]) + p[2:] for p in pieces)


def _unquoted(payload: bytes) -> bytes:
    """Without JSON's quoting or the shell's. `\\n` may be either's, so it is read both ways."""
    spaced = payload.replace(b"\\n", b" ").replace(b"\\t", b" ").replace(b"\\r", b" ")
    return (payload + b" " + spaced).translate(None, b"\\\"'\0")


def _command_words(cue: str) -> list[bytes]:
    """Not its short options, which may be given apart or in another order."""
    program, *arguments = cue.split()
    name = program_name(program)
    return _words(" ".join([name, *(w for w in arguments if w[:2] == "--" or w[:1] != "-")]))


def _without_choices(glob: str) -> str:
    """With a wildcard for all from its first brace or bracket to its last."""
    marks = [place for place, letter in enumerate(glob) if letter in "{[]}"]
    return f"{glob[: marks[0]]}*{glob[marks[-1] + 1 :]}" if marks else glob


def _top_folder(glob: str) -> str:
    """The highest folder whose removal the glob refuses; or the glob, if it starts with none."""
    top = glob.removeprefix("./").lstrip("/").partition("/")[0]
    return glob if {*top} & {*"*?"} else top


def _may_write_by_shell(text: bytes) -> bool:
    lower = text.lower()
    if not any(field in lower for field in (b"command:", b"cmd:", b"line:")):
        return False
    for harmless in (b">/dev/null", b"> /dev/null", b">&1", b">&2"):
        text = text.replace(harmless, b" ")
    return b">" in text or not _WRITERS.isdisjoint(text.translate(_SPACED).split())


def _places(payload: bytes) -> bytes:
    """Where the hook is, and where the paths lead that may enter the project by a link."""
    strings = payload.replace(b"\\", b"").split(b'"', 400)[:400]
    names = [n for s in strings if len(s) < 2000 for n in (s, *s.translate(None, b"'>").split())]
    outer = [n for n in dict.fromkeys(names) if n.startswith((b"/", b"~/", b"../")) and 0 not in n]
    real = (os.path.realpath(os.path.expanduser(name)) for name in outer[:_MOST_LINKS])
    return b" ".join([b"", os.getcwdb(), *real])


def _guarded_cues() -> list[tuple[int, str]]:
    """Those of every project's guards, in the store and in a replica, whichever is in use."""
    paths = (os.path.join(home_folder(), folder, STORE_NAME) for folder in ("", REPLICA_FOLDER))
    return [cue for path in paths if os.path.exists(path) for cue in _cues_in(path)]


def _cues_in(path: str) -> list[tuple[int, str]]:
    db = sqlite3.connect(path, timeout=_WAIT_SECONDS)
    try:
        return db.execute(_CUES).fetchall()
    except sqlite3.Error:  # the other file's guards still hold
        return []
    finally:
        db.close()


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SPACED).split()
