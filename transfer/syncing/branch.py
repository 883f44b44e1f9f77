"""Whether a checkout is on its default branch."""

from pathlib import Path

from base.git import git_output
from base.identity.git_files import repository_of

_USUAL = ("main", "master", "trunk", "develop")


def is_on_default_branch(checkout: Path) -> bool:
    """Go by a remote's HEAD, or else by the usual names. A folder outside git counts."""
    if not repository_of(checkout).git:
        return True
    if not (current := _git(checkout, "branch", "--show-current")):  # detached, as in a rebase
        return False
    heads = _git(checkout, "for-each-ref", "--format=%(symref:lstrip=2)", "refs/remotes/*/HEAD")
    if heads := sorted(heads, key=lambda head: not head.startswith("origin/")):
        return current[0] == heads[0].partition("/")[2]
    branches = _git(checkout, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    names = [*_USUAL[:2], *_git(checkout, "config", "init.defaultBranch"), *_USUAL[2:]]
    return current[0] == next((name for name in names if name in branches), current[0])


def _git(checkout: Path, *arguments: str) -> list[str]:
    return (git_output(checkout, *arguments) or b"").decode(errors="replace").split()
