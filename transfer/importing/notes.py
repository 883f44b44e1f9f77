"""One card in one Markdown file: ours, anyone's note, or a fact that Claude Code remembered."""

import re
from pathlib import Path

from base.errors import Refusal
from base.scope import scope_of
from memory.models import Project
from memory.text import MAX_TITLE_CHARS
from review.drafts import Draft
from transfer.card_files import card_file_parse, front_matter_split
from transfer.exporting.markdown import MANIFEST
from transfer.importing.items import Found, Item
from transfer.importing.records import names_unread, private_take, status_take, words_read
from transfer.importing.sources import Source
from transfer.mirror.names import folder_name

_HEADING = re.compile(r"# +(.+)\n\s*(?=\S)")
_PROJECT_FOLDER = re.compile(r".+-[0-9a-f]{6}")
_CLAUDE_KINDS = {"user": "preference", "feedback": "preference", "reference": "knowledge"}


def note_read(source: Source) -> Found:
    card = card_file_parse(source.decoded.text, name=source.path.name)
    title, body = card.title, card.body
    heading = _HEADING.match(body)
    # A note's own heading is a better title than its file's name.
    if (
        heading
        and not card.kind
        and title == source.path.stem
        and len(heading[1]) <= MAX_TITLE_CHARS
    ):
        title, body = heading[1], body[heading.end() :]
    draft = Draft(
        body=body,
        title=title,
        kind=card.kind,
        extras={"tags": words_read(str(card.extra.get("tag", "")), "tags")} | card.values,
        is_global=card.is_global,
        core=card.core,
    )
    yield Item(
        source.at(1),
        draft,
        status=status_take(extra := dict(card.extra)),
        is_private=private_take(extra),
        project=card.project or _project_of_folder(source),
        left_out=names_unread(extra, besides=["tag"]),
    )


def _project_of_folder(source: Source) -> str:
    """In an export of all projects by 0.2.0, only a folder's name says whose its cards are."""
    folder = source.path.parent
    if not (
        source.relative.parent.name
        and _PROJECT_FOLDER.fullmatch(folder.name)
        and (folder.parent / MANIFEST).exists()
    ):
        return ""
    known = [*scope_of(Path.cwd()).keys, *Project.objects.values_list("key", flat=True)]
    if key := next((key for key in known if folder_name(key) == folder.name), None):
        return key
    raise Refusal("Its project is not known here; import its folder from inside that project.")


def claude_note_read(source: Source) -> Found:
    """The description is a line for people, while the name is often only a slug."""
    fields, body, _ = front_matter_split(source.text)
    metadata = fields.get("metadata")
    kind = str((metadata if isinstance(metadata, dict) else {}).get("type", fields.get("type", "")))
    description, name = (str(fields.get(key) or "") for key in ("description", "name"))
    if len(description) > MAX_TITLE_CHARS:
        description, body = "", f"{description}\n\n{body}"
    draft = Draft(
        body=body.strip() or description,
        title=description or name,
        kind=_CLAUDE_KINDS.get(kind, kind),
    )
    yield Item(source.at(1), draft)
