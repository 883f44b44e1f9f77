"""Agents' tokens for `/mcp`. One lets its holder read and propose; none gives a verdict."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from base.errors import Refusal
from base.identity.remotes import remote_key, remote_place
from base.scope import project_name, scope_named, scope_of
from base.text.secrets import secret_find
from memory.models import GLOBAL, Project
from review.audit import Authority, audit_append, writing
from review.limits import limit_of, limit_require
from review.models import AgentToken, Reviewer
from review.reviewers import NAME_PATTERN
from review.signin import token_digest

_USE_NOTED_EVERY = timedelta(minutes=10)


def token_add(
    name: str, *, by: Authority, projects: Sequence[str] = (), read_only: bool = False
) -> str:
    """Returns the token, which is not kept. It counts as the agent of whoever made it.

    With no `projects`, it reaches all of its maker's.
    """
    _secret_refuse(name)
    if not re.fullmatch(NAME_PATTERN, name := name.strip()):
        raise Refusal(_("A token's name is 1 to 64 letters, digits, spaces or . @ + - _."))
    keys = project_keys(projects)
    secret = "mvt_" + secrets.token_hex(24)
    with writing():
        if limit_of(by.name):
            keys = keys or Reviewer.objects.get(name=by.name).projects
            limit_require(by.name, *keys)
        # The audit log names an agent by its token, so a name must mean one of them.
        if (
            AgentToken.objects.filter(name__iexact=name, revoked_at=None).exists()
            or Reviewer.objects.filter(name__iexact=name).exists()
        ):
            raise Refusal(_("A token or a reviewer already has that name."))
        rights = f"{'reads' if read_only else 'reads and proposes'} in {', '.join(keys) or 'all'}"
        audit_append(by, "token_add", scope=name, reason=rights)
        AgentToken.objects.create(
            name=name,
            secret_hash=token_digest(secret),
            owner=by.name,
            projects=keys,
            read_only=read_only,
        )
    return secret


def tokens_of(reviewer: str) -> QuerySet[AgentToken]:
    """The tokens in use that a reviewer may see and revoke: if they are limited, their own."""
    tokens = AgentToken.objects.filter(revoked_at=None).order_by("id")
    return tokens.filter(owner=reviewer) if limit_of(reviewer) else tokens


def token_revoke(name: str, *, by: Authority) -> None:
    with writing():
        token = tokens_of(by.name).filter(name__iexact=name.strip()).first()
        if token is None:
            raise Refusal(_("No token in use has that name."))
        audit_append(by, "token_revoke", scope=token.name)
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])


def token_authenticate(secret: str, **also: str) -> AgentToken | None:
    """`also` are SQL queries for a value each, which become attributes of the token.

    It is plain SQL, since every request would take longer to build this query than to run it.
    """
    columns = ", ".join(["*", *(f"({query}) AS {name}" for name, query in also.items())])
    in_use = "FROM review_agenttoken WHERE secret_hash = %s AND revoked_at IS NULL"
    found = AgentToken.objects.raw(f"SELECT {columns} {in_use}", [token_digest(secret)])
    token: AgentToken | None = next(iter(found), None)
    now = timezone.now()
    if token and not (token.used_at and abs(now - token.used_at) < _USE_NOTED_EVERY):
        with suppress(OperationalError):  # a store that can't be written can still be read
            AgentToken.objects.filter(id=token.id).update(used_at=now)
    return token


def remote_key_checked(text: str) -> str | None:
    """`remote_key` for what someone typed. It is checked first, as lower case hides a secret."""
    _secret_refuse(remote_place(text) or text)
    return remote_key(text)


def project_asked(text: str, token: AgentToken) -> str:
    """The key that `?project=` stands for. A bare name must be one that the token may read."""
    if key := remote_key_checked(text := text.strip()):
        return key
    if not text or "/" in text or ":" in text:
        return text
    if key := _project_named(text, scope_named(*token.projects).keys):
        return key
    raise Refusal(_("No project here has that name; give its git remote, as example.com/shop/api."))


def _project_named(text: str, among: Sequence[str] = ()) -> str:
    """The key of the project with that key or name; `among` these, if any are given."""
    projects = Project.objects.filter(key__in=among) if among else Project.objects.all()
    names = dict.fromkeys(among, "") | dict(projects.values_list("key", "name"))
    if text in names:
        return text
    named = [
        key
        for key, name in names.items()
        if text.casefold() in (project_name(key).casefold(), project_name(name or key).casefold())
    ]
    if len(named) > 1:
        raise Refusal(_("Several projects have that name: %s.") % ", ".join(named))
    return "".join(named)


def _secret_refuse(text: str) -> None:
    if secret_find(text):
        raise Refusal(_("That seems to hold a secret, so it was not saved."))


def project_keys(texts: Sequence[str]) -> list[str]:
    keys = list(dict.fromkeys(map(_project_key, texts)))
    if GLOBAL in keys:
        raise Refusal(_("Name a project by its git remote, such as example.com/shop/api."))
    return keys


def _project_key(text: str) -> str:
    """A project as people name it: by its key or name, its git remote, or its folder."""
    if key := _project_named(text := text.strip()) or remote_key_checked(text):
        return key
    if text and Path(text).expanduser().is_dir():
        return scope_of(Path(text).expanduser()).key
    if "/" not in text or len(text) > 1000 or not text.isprintable():
        raise Refusal(_("Name a project by its git remote, such as example.com/shop/api."))
    return text if text.startswith("/") or ":" in text else text.removesuffix(".git").lower()
