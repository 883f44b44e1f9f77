"""Which sessions are to be distilled. Call `index_update` first."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from django.db.models import Case, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from base.database import in_turns
from base.errors import Refusal
from base.scope import Scope, scope_named, scope_of
from capture.models import Job
from capture.nodes import is_here, node_name
from capture.tickets import Ticket, alarm_set
from history.entries import Filters
from history.lineage import is_delegated
from history.readers import sources_known
from history.refs import Ref, ref_parse
from history.sessions import SessionFacts, sessions_in_file, sessions_list, sessions_named
from memory.transactions import locked

_NOT_SESSIONS = ("notes", "terminal")


def jobs_for_project(scope: Scope | None) -> list[Job]:
    """Those with something left to do, newest session first. None means every project."""
    sessions = sessions_list(Filters(scope=scope, sources=_sources()), limit=-1)
    jobs = _open([session for session in sessions if session.project])
    # The index misses a job whose transcript has gone, or whose project only a hook named.
    return jobs + jobs_unfinished(scope, besides=jobs)


def jobs_for_latest(limit: int) -> list[Job]:
    """Those with something left to do, among the latest sessions of all projects."""
    sessions = sessions_list(Filters(sources=_sources()), limit=-1)
    own = (session for session in sessions if session.project and not is_delegated(session))
    return _open(islice(own, limit))


def jobs_unfinished(scope: Scope | None, *, besides: Sequence[Job] = ()) -> list[Job]:
    """Ready to be tried again."""
    unfinished = (
        jobs_list(scope)
        .filter(is_here(), status__in=[*Job.OPEN, Job.Status.FAILED])
        .values_list("id", flat=True)
    )
    jobs: list[Job] = []
    for ids in in_turns(set(unfinished) - {job.id for job in besides}):
        jobs_retry(Job.objects.filter(id__in=ids))
        jobs += Job.objects.filter(id__in=ids)
    return jobs


def jobs_for_session(name: str, *, folder: Path) -> list[Job]:
    """`name` is a ref, or a session's id or the start of it."""
    ref = ref_parse(name) if "/" in name else Ref("", name.strip())
    sessions = sessions_named(ref.session, sources=[ref.source] if ref.source else _sources())
    if ref.origin or not (ref.session and sessions) or sessions[0].source in _NOT_SESSIONS:
        raise Refusal(_("No agent's session here has that name; `memvet sessions` lists them."))
    if len(sessions) > 1:
        raise Refusal(
            _("Several sessions have that name; give the ref that `memvet sessions` shows.")
        )
    return _open(sessions, folder=str(folder))


def jobs_for_ticket(ticket: Ticket) -> list[Job]:
    named = sessions_named(ticket.session, sources=[ticket.source]) if ticket.session else []
    sessions = named if len(named) == 1 else sessions_in_file(ticket.source, ticket.transcript)
    return _open(sessions, folder=ticket.folder)


def jobs_open() -> QuerySet[Job]:
    """Those that wait for this node's worker."""
    return Job.objects.filter(is_here(), status__in=Job.OPEN)


def jobs_retry(jobs: QuerySet[Job]) -> None:
    stuck = jobs.filter(status__in=[Job.Status.FAILED, Job.Status.WAITING])
    stuck.update(status=Job.Status.WAITING, attempts=0, due_at=timezone.now())
    alarm_refresh()


def jobs_list(scope: Scope | None) -> QuerySet[Job]:
    """What needs attention first, then the latest."""
    jobs = Job.objects.filter(project__in=scope.keys) if scope else Job.objects.all()
    order = [Job.Status.FAILED, Job.Status.RUNNING, Job.Status.WAITING]
    rank = Case(*(When(status=status, then=n) for n, status in enumerate(order)), default=3)
    return jobs.order_by(rank, "-changed_at")


def job_session(job: Job) -> SessionFacts | None:
    """None if its transcript has gone."""
    sessions = sessions_named(job.session, sources=[job.source])
    return next((session for session in sessions if session.name == job.session), None)


def job_scope(job: Job) -> Scope:
    """With the checkout, if the session's folder still is that project."""
    scope = scope_of(Path(job.folder)) if Path(job.folder).is_absolute() else None
    return scope if scope and job.project in scope.keys else scope_named(job.project)


def alarm_refresh() -> None:
    first = jobs_open().order_by("due_at").first()
    alarm_set(first.due_at.timestamp() if first else None)


def _sources() -> list[str]:
    return [name for name in sources_known() if name not in _NOT_SESSIONS]


def _open(sessions: Iterable[SessionFacts], *, folder: str = "") -> list[Job]:
    jobs, node = [], node_name()
    for some in in_turns(sessions):
        with locked():
            rows = Job.objects.filter(session__in=[session.name for session in some])
            known = {job.ref: job for job in rows}
            for session in some:
                job = known.get(session.ref) or _new(session, session.folder or folder)
                if job.status != Job.Status.DONE or _has_changed(job, session):
                    if job.status not in Job.OPEN:
                        job.status, job.attempts = Job.Status.WAITING, 0
                    job.records, job.node = session.records, node
                    changed = ["status", "attempts", "records", "node", "changed_at"]
                    job.save(update_fields=changed if job.pk else None)
                    jobs.append(job)
    if jobs:  # `alarm_refresh` would read every open job; the worker calls it when it ends
        alarm_set(time.time())
    return jobs


def _has_changed(job: Job, session: SessionFacts) -> bool:
    return job.records != session.records or session.updated.timestamp() > job.last_time


def _new(session: SessionFacts, folder: str) -> Job:
    project = session.project or scope_of(Path(folder)).key
    return Job(source=session.source, session=session.name, project=project, folder=folder)
