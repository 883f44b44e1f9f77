"""Where a card can apply. A place is a project's key, or `GLOBAL` for every project."""

from contextlib import suppress
from pathlib import Path

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from base.errors import Refusal
from base.home import home_path
from base.limit import is_within_limit, limit_now
from base.scope import project_labels, project_name, scope_of
from base.text.hidden import reveal
from history.index.store import index_path
from history.sessions import projects_known
from memory.models import GLOBAL, Card, Project, ProjectName


def projects_seen() -> dict[str, str]:
    """Name, by key, each project that has cards, a checkout or history, and this folder's."""
    keys = set()
    with suppress(OSError):  # the folder may be gone
        if (here := Path.cwd()) not in (home_path(), here.parent):
            keys.add(scope_of(here).key)
    with suppress(Refusal):  # a damaged index must not stop a card from being written
        keys.update(projects_known() if index_path().exists() else ())
    owners = dict(ProjectName.objects.values_list("name", "project"))
    used = Project.objects.filter(Exists(Card.objects.filter(project=OuterRef("id"))))
    names = {project.key: str(project) for project in used}
    keys = {owners.get(key, key) for key in (*keys, *owners, *names, *limit_now())}
    return {key: names.get(key) or project_name(key) for key in keys if is_within_limit(key)}


def place_choices(current: str = "") -> list[tuple[str, str]]:
    """List the places and their labels. Two projects of one name are told apart by key."""
    names = projects_seen()
    if current not in ("", GLOBAL):
        names.setdefault(current, project_name(current))
    everywhere = [] if limit_now() else [(GLOBAL, _("Every project"))]
    return [*everywhere, *((key, reveal(label)) for key, label in project_labels(names))]


def place_check(place: str, current: str = "") -> str:
    """Refuse a place that no list offered."""
    if place not in (GLOBAL, current or GLOBAL) and place not in projects_seen():
        raise Refusal(_("There is no such project; choose one from the list."))
    return place
