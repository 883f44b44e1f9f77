"""Which project a folder belongs to: the one answer for cards, queue, journal and history."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from base.identity.git_files import Repository, real, repository_of
from base.identity.projects import (
    checkout_names,
    is_path,
    names_of,
    path_key,
    place_above,
    places_of,
)
from base.identity.remotes import address_rewritten, remote_names

MOST_NAMES = 10  # that a server takes for one project


class Scope(NamedTuple):
    """A project's names. New things are filed under the first, its key; all of them are read."""

    keys: tuple[str, ...]
    checkout: Path | None = None  # the working tree that it was found from, on this machine
    today: str = ""  # what that checkout alone would call it, if it has been renamed
    folder: str = ""  # where in that checkout it was found from, from its top

    # Two worktrees are one project.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scope) and self.key == other.key

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.keys[:1])

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def name(self) -> str:
        return project_name(self.today or self.key)

    @property
    def names_to_send(self) -> list[str]:
        """Its names for a server: today's first, since other machines know it by that."""
        names = dict.fromkeys(filter(None, [self.today, *self.keys]))
        return sorted(names, key=is_path)[:MOST_NAMES]


def project_name(key: str) -> str:
    return key.rstrip("/").rpartition("/")[2] or key


def project_labels(names: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each key with its name, sorted for a menu. Projects of one name are shown by their keys."""
    uses = Counter(names.values())
    labels = [(key, name if uses[name] == 1 else key) for key, name in names.items()]
    return sorted(labels, key=lambda label: label[1].casefold())


def scope_of(folder: Path) -> Scope:
    """The project of a folder, or of the checkout that it was in before it was removed."""
    repository = repository_of(folder)
    if not os.path.isdir(folder) and (place := place_above(real(folder))):
        return scope_named(*json.loads(place.filed_under))
    remotes = _remotes(repository)
    if repository.git or os.path.isdir(folder):
        keys = checkout_names(repository, remotes)
    else:
        keys = names_of(path_key(repository.root)) or [path_key(repository.root)]
    today = remotes[0] if remotes else path_key(repository.root)
    within = "/".join(real(folder).parts[len(repository.tree.parts) :])
    return Scope(tuple(keys), repository.tree, today, within)


def scope_named(*names: str) -> Scope:
    """The project of that name, with one of its checkouts if any is still on this machine."""
    if not names:  # as for each request with a token for every project
        return Scope(())
    keys = tuple(dict.fromkeys(key for name in names for key in names_of(name) or [name]))
    trees = (Path(place.folder) for place in places_of(keys) if place.folder == place.root)
    return Scope(
        keys, next((tree for tree in trees if tree.is_dir() and ".git" not in tree.parts), None)
    )


def scope_here(all_projects: bool = False) -> Scope | None:
    """What a command covers: the current folder's project, or None for all of them."""
    return None if all_projects else scope_of(Path.cwd())


def _remotes(repository: Repository, *, hops: int = 3) -> list[str]:
    """The names that its remotes give it. A clone of a local repository shares that one's."""
    addresses, names = repository.addresses(), []
    rewrites = repository.rewrites() if addresses else {}
    for address in addresses:
        if found := remote_names(address, rewrites):
            names += found
        elif hops:
            path = address_rewritten(address, rewrites).removeprefix("file://")
            place = real(repository.root / path)
            origin = repository_of(place)
            if origin.git != repository.git and place not in (origin.tree, origin.git):
                origin = Repository(place, None)  # a bare one or a bundle, in another's folder
            names += [*_remotes(origin, hops=hops - 1), path_key(origin.root)]
    return list(dict.fromkeys(names))
