"""The model, and the files that can be made again: the indexes and the vectors."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from base.config import setting
from base.engines.sqlite import is_damage
from history.index.store import index_delete, index_path
from memory import index as words
from memory.embedding.backlog import backlog_detach
from memory.embedding.files import NoModel, model_files, model_published
from memory.embedding.store import vectors_path
from memvet.doctor.finding import FIX, Finding
from upkeep.backups.files import connect

_SCAN_SECONDS = 5


def model_check() -> Iterator[Finding]:
    name = setting("model")
    if name == "none":
        yield Finding("model", "ok", "Recall is by words only, as the setting `model` asks.")
        return
    try:
        files = model_files()
        from memory.embedding.encoder import encoder_load  # slow, and of no use without the files

        encoder_load(files)
    except NoModel as absence:
        remedy = "model download" if model_published(name) else "config set model english"
        cause = str(absence).removesuffix("; `memvet model download` fetches it")
        yield Finding("model", "warning", f"Recall is by words only: {cause}.", f"memvet {remedy}")
    else:
        yield Finding("model", "ok", f"The model {name} loads.")


def vectors_check() -> Iterator[Finding]:
    if _is_damaged(vectors_path()):
        yield Finding("vectors", "warning", f"{vectors_path()} is damaged.", FIX)


def words_check() -> Iterator[Finding]:
    if words.index_is_damaged():
        yield Finding("words", "warning", f"The word index {words.index_path()} is damaged.", FIX)


def index_is_damaged() -> bool:
    return _is_damaged(index_path())


def derived_mend() -> Iterator[str]:
    if index_is_damaged():
        index_delete()
        yield "Deleted the damaged history index, which is built again from the transcripts."
    if words.index_is_damaged():
        words.index_path().unlink()
        with suppress(sqlite3.DatabaseError):  # the store is damaged too, as its check will say
            words.index_follow()
        yield "Deleted the damaged word index, which is built again from the cards."
    if _is_damaged(vectors_path()):
        vectors_path().unlink()
        backlog_detach()
        yield "Deleted the damaged vectors, which are made again from the cards."


def _is_damaged(path: Path) -> bool:
    """As far as a few seconds show: an index can run to gigabytes."""
    if not path.exists():
        return False
    deadline = time.monotonic() + _SCAN_SECONDS
    try:
        with closing(connect(path)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.Error as error:
        return is_damage(error)
