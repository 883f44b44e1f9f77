"""How long a client waits for each hook, beside a bare start of Python."""

import json
import shutil
import sys
from pathlib import Path
from statistics import median

import click

from benchmarks.corpus import Corpus
from benchmarks.harness import Store, output_of, scratch_folder, seconds_of
from benchmarks.report import judged, milliseconds, section, table
from benchmarks.scale import store_build
from hosts.clients.description import command_words

_RUNS = 21
_EMBEDDED = 1000  # cards; any others get stand-ins for their vectors
_TARGETS = {
    "session-start": 5,
    "before a call": 2,
    "after a look around": 3.5,
    "after an edit": 3.5,
}
_TARGETS["after a command, with a card"] = 3.5
_EDIT = {
    "file_path": "src/release/build.py",
    "new_string": "def build():\n    return cache.get(key)",
}
_CALLS: dict[str, tuple[str, dict[str, object]]] = {
    "session-start": ("session-start", {}),
    "prompt": ("prompt", {"prompt": "fix the release build"}),
    "before a call": (
        "before-tool",
        {"tool_name": "Bash", "tool_input": {"command": "git status"}},
    ),
    "after a look around": ("after-tool", {"tool_name": "Bash", "tool_input": {"command": "ls"}}),
    "after an edit": ("after-tool", {"tool_name": "Edit", "tool_input": _EDIT}),
    "after a command, with a card": (
        "after-tool",
        {"tool_name": "Bash", "tool_input": {"command": "npm install left-pad"}},
    ),
    "stop": ("stop", {}),
}


@click.command(help=__doc__)
@click.option("--cards", default=1000, show_default=True)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Build the store here, and reuse it.",
)
def main(cards: int, keep: Path | None) -> None:
    times: dict[str, list[float]] = {}
    with scratch_folder() as scratch:
        store = store_build(Corpus(), cards, keep or scratch, embedded=_EMBEDDED)
        _cues_add(store, scratch)

        def measure(label: str, command: list[str], payload: dict[str, object]) -> None:
            options = {"cwd": store.folder, "env": store.env, "input": json.dumps(payload)}
            times.setdefault(label, []).append(seconds_of(output_of, *command, **options))

        hook = [*command_words()[:5], "hook", "claude"]
        for number in range(_RUNS):
            measure("python -c pass", [sys.executable, "-c", "pass"], {})
            for label, (event, payload) in _CALLS.items():
                measure(label, [*hook, event], {"session_id": f"s{number}", **payload})
        for number in range(_RUNS):  # last: its workers would slow the others
            measure("session-end", [*hook, "session-end"], {"session_id": f"s{number}"})
    section("Hooks", f"Medians of {_RUNS} whole processes, in turns, on {cards:,} cards.")
    medians = {label: median(seconds) for label, seconds in times.items()}
    bare = medians["python -c pass"]
    target = {k: judged(f"at most {n}×", met=medians[k] <= n * bare) for k, n in _TARGETS.items()}
    table(
        ["", "Time", "Ratio", "Target"],
        ([k, milliseconds(v), f"{v / bare:.1f}×", target.get(k, "")] for k, v in medians.items()),
    )


def _cues_add(store: Store, scratch: Path) -> None:
    """Move on to a copy of the store that also has core, a cue, 100 guards and a queue."""
    unread = shutil.ignore_patterns("mirror*", "backups")
    copy = shutil.copytree(store.folder / "data", scratch / "copy", ignore=unread)
    store.env["MEMVET_HOME"] = str(copy)
    store.run("config", "set", "mirror", "off")
    store.run("config", "set", "backup_keep", "0")
    store.run("propose", "--core", "--body", "Run the linter before every commit.")
    store.run("propose", "--on-command", "npm install", "--body", "Use pnpm.")
    cues = [{"commands": [f"git verb{n}"], "paths": [f"made{n}/**"]} for n in range(100)]
    guards = [{"body": f"Guard {n}.", "guard": True, **cue} for n, cue in enumerate(cues)]
    (file := scratch / "guards.json").write_text(json.dumps(guards))
    store.run("import", str(file))
    store.queue_approve()
    store.run("propose", "--body", "This one waits for review.")
    store.run("reindex")


if __name__ == "__main__":
    main()
