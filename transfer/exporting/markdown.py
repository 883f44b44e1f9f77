"""Approved cards as a folder of Markdown, whose names and bytes depend on their words alone."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from base.errors import Refusal
from base.files import write_atomically
from base.scope import Scope
from memory.models import Card
from review.privacy import cards_private
from transfer.card_files import card_file_render
from transfer.mirror.names import file_stem, folded, folder_name, short_hash

MANIFEST = ".memvet-export"
_PROJECT_FOLDER = "project"


@dataclass
class ExportReport:
    cards: int = 0
    written: int = 0
    removed: int = 0
    kept: list[str] = field(default_factory=list)  # not ours, or changed since we wrote them


def approved_cards(scope: Scope | None) -> Iterator[Card]:
    cards = Card.objects.live().visible_in(scope).with_text().order_by("revision_id")
    return (card for card in cards.iterator() if card.is_intact)


def markdown_export(folder: Path, *, scope: Scope | None) -> ExportReport:
    """Replaces or removes a file only if it still is what an earlier export wrote."""
    pages, earlier = _pages(scope), _manifest_read(folder)
    report, now = ExportReport(cards=len(pages)), {}
    for name in {name.partition("/")[0] for name in pages}:
        if (folder / name).is_symlink():
            raise Refusal(f"{folder / name} is a symbolic link; export into another folder.")
    try:
        # Removals come first: on some disks, a new name may differ from an old one by case alone.
        for name in sorted(earlier.keys() - pages.keys()):
            if (found := _file_hash(folder / name)) == earlier[name]:
                (folder / name).unlink()
                report.removed += 1
                with suppress(OSError):
                    (folder / name).parent.rmdir()
            elif found is not None:
                report.kept.append(name)
            del earlier[name]
        for name, page in pages.items():
            found, wanted = _file_hash(folder / name), _hash(page)
            if found not in (None, wanted, earlier.get(name)):
                report.kept.append(name)
                continue
            if found != wanted:
                _write(folder / name, page)
                report.written += 1
            now[name] = wanted
    finally:
        manifest = json.dumps(earlier | now, ensure_ascii=False, indent=0, sort_keys=True)
        write_atomically(folder / MANIFEST, f"{manifest}\n".encode())
    return report


def _pages(scope: Scope | None) -> dict[str, bytes]:
    """Without ids, which another store would deal differently."""
    found, private = [], cards_private()
    for card in approved_cards(scope):
        place = _PROJECT_FOLDER if scope and card.project else folder_name(card.scope_key)
        key = None if scope else card.scope_key
        page = card_file_render(
            card.text,
            is_global=not card.project,
            core=card.core,
            private=card.id in private,
            project=key,
        )
        found.append((f"{place}/{file_stem(card.text.title)}", page))
    uses = Counter(folded(stem) for stem, _ in found)
    pages, taken = {}, set()
    for stem, page in sorted(found):
        name = stem if uses[folded(stem)] == 1 else f"{stem} ({short_hash(page)[:8]})"
        twins = (name if n == 1 else f"{name} {n}" for n in range(1, len(found) + 1))
        name = next(twin for twin in twins if folded(twin) not in taken)
        taken.add(folded(name))
        pages[f"{name}.md"] = page.encode()
    return pages


def _manifest_read(folder: Path) -> dict[str, str]:
    """It may have come through git from anyone, so only names such as we give count."""
    path = folder / MANIFEST
    try:
        if path.is_symlink():
            raise ValueError
        listed = dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise Refusal(f"{path} is not the list that an export wrote; delete it.") from None
    return {
        name: str(listed[name])
        for name in listed
        if len(parts := str(name).split("/")) == 2
        and name.endswith(".md")
        and all(part and part[0] != "." and not {*part} & {*"\\:\0"} for part in parts)
        and not (folder / parts[0]).is_symlink()
    }


def _file_hash(path: Path) -> str | None:
    if not os.path.lexists(path):
        return None
    return _hash(path.read_bytes()) if path.is_file() and not path.is_symlink() else ""


def _hash(page: bytes) -> str:
    """Blind to the line endings that git may have changed."""
    return hashlib.sha256(page.replace(b"\r\n", b"\n")).hexdigest()[:24]


def _write(path: Path, page: bytes) -> None:
    """Not `write_atomically`, which waits for the disk after each of perhaps 100,000 files."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(4).hex()}.tmp")
    try:
        draft.write_bytes(page)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
