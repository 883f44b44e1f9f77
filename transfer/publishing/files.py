"""Reading the folder of published cards. Anyone may have written it, so no link is followed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from base.errors import Refusal
from base.text.decoding import decode
from memory.text import CardText, default_title
from review.drafts import Draft, draft_check
from transfer.card_files import card_file_parse
from transfer.mirror.names import short_hash
from transfer.mirror.notes import seal_of
from transfer.publishing import FOLDER

MAX_BYTES = 2 * 2**20
_MARKER = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)
_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_UNREADABLE = "It cannot be read: {}."
_LINK = "It is a link, which could lead out of the project; put a real {} in its place."


class File(NamedTuple):
    name: str  # within the folder
    text: CardText
    mark: str
    shared_id: str
    has_id: bool  # else the id was made from its name


@dataclass
class Folder:
    files: dict[str, File] = field(default_factory=dict)  # by shared id
    faults: dict[str, str] = field(default_factory=dict)  # why a name can't be read

    def hides(self, name: str, shared_id: str) -> bool:
        """Whether a card's file may be one that can't be read, or lie in such a folder."""
        return any(f"{name}/".startswith(f"{bad}/") or shared_id in bad for bad in self.faults)


def mark_of(text: CardText) -> str:
    """Hash a version of a card, however its file is laid out."""
    return seal_of("", text, core=False)


def _folder_checked(root: Path) -> Path:
    """The folder in a checkout, which need not exist yet."""
    for part in (Path(FOLDER).parent.as_posix(), FOLDER):
        if (root / part).is_symlink():
            raise Refusal(f"{part} is a link, which could lead out of the project; remove it.")
        if (root / part).exists() and not (root / part).is_dir():
            raise Refusal(f"{part} is a file, where a folder belongs; rename it.")
    return root / FOLDER


def folder_read(root: Path) -> Folder:
    folder, read = Folder(), []
    try:
        path = _folder_checked(root)
        entries = list(_walk(path, folder.faults)) if path.is_dir() else []
    except OSError as error:
        raise Refusal(f"{FOLDER} cannot be read: {error.strerror}.") from None
    for name, entry in entries:
        try:
            if entry.is_symlink():
                raise Refusal(_LINK.format("folder" if entry.is_dir() else "file"))
            if not name.isprintable():
                raise Refusal("Its name has characters that can't be shown; rename it.")
            if entry.is_file():
                with open(entry, "rb") as stream:
                    read.append(file_parse(name, stream.read(MAX_BYTES + 1)))
            elif not entry.is_dir():
                raise Refusal("It is not an ordinary file.")
        except Refusal as refusal:
            folder.faults[name] = str(refusal)
        except OSError as error:
            folder.faults[name] = _UNREADABLE.format(error.strerror)
    # Of two files with one id, the other began as a copy, and is a card of its own.
    for file in sorted(read, key=lambda f: (not f.name.endswith(f"{f.shared_id}.md"), len(f.name))):
        is_copy = any(bad.endswith(f"{file.shared_id}.md") for bad in folder.faults)
        if is_copy or file.shared_id in folder.files:
            file = file._replace(shared_id=_id_by_name(file.name), has_id=False)
        folder.files[file.shared_id] = file
    return folder


def _walk(
    path: Path, faults: dict[str, str], prefix: str = ""
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """List the folders, links and Markdown files in it, except hidden ones and a README.

    A folder within it that can't be listed is added to `faults`.
    """
    for entry in sorted(os.scandir(path), key=lambda each: each.name):
        name = entry.name.lower()
        if name.startswith(".") or name == "readme.md":
            continue
        if name.endswith(".md") or entry.is_symlink() or entry.is_dir():
            yield prefix + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            try:
                yield from _walk(Path(entry.path), faults, f"{prefix}{entry.name}/")
            except OSError as error:
                faults[prefix + entry.name] = _UNREADABLE.format(error.strerror)


def file_parse(name: str, data: bytes) -> File:
    """Read and check a card. `core` and `global` are each person's choice, and are passed over."""
    if len(data) > MAX_BYTES:
        raise Refusal(f"It is too large: over {MAX_BYTES // 2**20} MB, more than a card can hold.")
    try:
        page, guessed = decode(data)
    except Refusal:
        page, guessed = "", "nothing"
    if guessed:
        raise Refusal("Its encoding is unclear; save it as UTF-8.")
    if _MARKER.search(page):
        raise Refusal("It has conflict markers; finish the merge, or indent them if they are text.")
    file = card_file_parse(page, name="")
    title = None if file.title == default_title(file.body) else file.title
    text = draft_check(
        Draft(body=file.body, title=title, kind=file.kind, extras=file.values)
    ).text()
    if file.id and _ID.fullmatch(file.id):
        return File(name, text, mark_of(text), file.id, has_id=True)
    return File(name, text, mark_of(text), _id_by_name(name), has_id=False)


def _id_by_name(name: str) -> str:
    return "n" + short_hash(name)[:9]
