"""One key for a git remote, however its address is spelled."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from base.identity.git_files import small_text

_URL = re.compile(r"\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.+)")
_SCP_ADDRESS = re.compile(r"(?:[^/]*@)?([^/\\:]{2,}):(?!//)/?(.+)")  # one letter is a drive

# Hosts that serve one repository at several addresses.
_SPELLINGS = (
    (r"(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)/", r"\1/"),
    (r"(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/", "dev.azure.com/"),
    (r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"(dev\.azure\.com/[^/]+)/_git/([^/]+)$", r"\1/\2/\2"),
    (r"(dev\.azure\.com/.+)/_git/", r"\1/"),
    (r"([^/]+)/(?:[^/]+/)?scm/(?=[^/]+/[^/]+$)", r"\1/"),  # Bitbucket Data Center over HTTPS
)


def remote_key(address: str) -> str | None:
    """The key of a git remote, such as `example.com/shop/api`. None for a local path."""
    if not (place := remote_place(address)):
        return None
    key = place.lower()
    for pattern, replacement in _SPELLINGS if re.search("ssh|www|azure|visual|/scm/", key) else ():
        key = re.sub(f"^{pattern}", replacement, key)
    return key


def remote_place(address: str) -> str | None:
    """The host and path as written, in their own case, which a check for secrets needs."""
    if match := _URL.fullmatch(address) or _SCP_ADDRESS.fullmatch(address):
        host, path = match.groups()  # without credentials, which must not be stored
        path = re.sub(r"^(:https?://)[^/]*@", r"\1", path)  # after a helper's name, as `hg::`
        return f"{host}/{path.strip('/').removesuffix('.git')}"
    return None


def remote_names(address: str, rewrites: Mapping[str, str]) -> list[str]:
    """The key of where the address leads on this machine, then its other spellings."""
    reached = address_rewritten(address, rewrites)
    names = [remote_key(reached), remote_key(address), (remote_place(address) or "").lower()]
    if (place := remote_place(reached)) and not reached.startswith(("http:", "https:", "git:")):
        alias, _, path = place.partition("/")
        names.insert(0, remote_key(f"ssh://{_ssh_host(alias)}/{path}"))
    return list(dict.fromkeys(filter(None, names)))


def address_rewritten(address: str, rewrites: Mapping[str, str]) -> str:
    """The address after git's `insteadOf`, where the longest prefix wins."""
    prefix = max(filter(address.startswith, rewrites), key=len, default="")
    return rewrites.get(prefix, "") + address.removeprefix(prefix)


def _ssh_host(alias: str) -> str:
    """The host that the user's SSH config gives for a name. The first one found wins."""
    applies = True
    for keyword, words in _ssh_lines(Path(os.path.expanduser("~/.ssh/config"))):
        if keyword in ("host", "match"):
            fits = [word for word in words if fnmatchcase(alias.lower(), word.lower().lstrip("!"))]
            applies = keyword == "host" and bool(fits) and "!" not in "".join(fits)
        elif keyword == "hostname" and applies and words:
            host = words[0].replace("%h", alias)
            # A tunnel or a bare address says less about the repository than the alias does.
            return alias if re.fullmatch(r"localhost|[\d.]+|.*:.*", host) else host
    return alias


def _ssh_lines(file: Path, *, depth: int = 3) -> Iterator[tuple[str, list[str]]]:
    for line in small_text(file).splitlines():
        keyword, *words = re.findall(r'[^\s="]+', line.partition("#")[0]) or [""]
        if keyword.lower() == "include" and depth:
            from glob import glob

            for word in words:
                pattern = os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(word))
                for name in sorted(glob(pattern)):
                    yield from _ssh_lines(Path(name), depth=depth - 1)
        else:
            yield keyword.lower(), words
