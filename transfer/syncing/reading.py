"""Reading the rules that a project's files have today."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from base.errors import Refusal
from base.git import files_left_out
from transfer.importing.items import Fault, Item
from transfer.importing.rule_files import rule_files
from transfer.importing.rules import rules_read
from transfer.importing.sources import Source

_CONFLICT = re.compile(r"^<{7} .*\n(?s:.*?)^>{7} ", re.MULTILINE)


@dataclass
class Files:
    items: dict[str, list[Item]] = field(default_factory=dict)  # by each file's lasting name
    faults: dict[str, Fault] = field(default_factory=dict)  # a fault retires none of its rules


def files_read(root: Path, followed: Mapping[str, bool]) -> Files:
    """Read the followed files, each given with whether it is global, and the project's others."""
    paths = dict.fromkeys([*rule_files(root), *(root / name for name in followed)])
    others, files = frozenset(os.path.realpath(root / name) for name in followed), Files()
    missing = [n for n in followed if not (os.path.isabs(n) or os.path.lexists(root / n))]
    left_out = files_left_out(root, *missing)
    for path in paths:
        is_inside = path.is_relative_to(root)
        source = Source(path, path.relative_to(root) if is_inside else Path(path.name))
        name = source.lasting_name
        source.is_global, source.others = followed.get(name, False), others
        if is_inside and not (os.path.lexists(path) or name in left_out):
            continue
        try:
            if name in left_out:
                raise Refusal("It is outside this sparse checkout.")
            if not path.is_file():
                raise Refusal("It is missing, or not an ordinary file.")
            if is_inside and not path.resolve().is_relative_to(root):
                raise Refusal("It is a link that leads out of the project.")
            if _CONFLICT.search(source.text):
                raise Refusal("It has conflict markers; finish the merge first.")
            files.items[name] = [item for item in rules_read(source) if isinstance(item, Item)]
        except Refusal as refusal:
            files.faults[name] = Fault(source.at(), str(refusal))
        except OSError as error:
            files.faults[name] = Fault(source.at(), f"It cannot be read: {error.strerror}.")
    return files
