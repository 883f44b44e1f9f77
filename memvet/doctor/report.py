"""All the checks, in order: the one function behind `memvet doctor` and its page."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from base.sample import is_sample
from hosts.clients import CLIENT_NAMES, client_named
from memvet.doctor.clients import Context, client_check, client_mend
from memvet.doctor.derived import derived_mend, model_check, vectors_check, words_check
from memvet.doctor.distilling import distilling_check
from memvet.doctor.finding import Finding, State, cause_of, guarded, pastable
from memvet.doctor.hook_errors import hook_log_check
from memvet.doctor.project import project_check
from memvet.doctor.remote import outbox_check, replica_check, server_check
from memvet.doctor.reviewer import reviewer_check
from memvet.doctor.store import Store, backups_check, chain_check, database_check, triggers_check
from memvet.doctor.transcripts import Transcripts, history_check
from recall.local import LOCAL_SOURCE
from remote.choice import source_choose

_AT_ONCE = 4  # each trial of a server loads the model


class Report(NamedTuple):
    findings: list[Finding]

    def number(self, state: State) -> int:
        return sum(finding.state == state for finding in self.findings)


def doctor_examine() -> Report:
    if source_choose() is not LOCAL_SOURCE:
        store = Store.REMOTE
        findings = guarded("server", server_check) + guarded("replica", replica_check)
        findings += guarded("outbox", outbox_check) + guarded("model", model_check)
        findings += guarded("capture", distilling_check)
    else:
        store, findings = _store_check()
    findings += guarded("reviewer", reviewer_check)
    transcripts: dict[str, Transcripts] = {}
    findings += guarded("history", lambda: history_check(transcripts))
    findings += guarded("hooks", hook_log_check)  # before the trials, which may add to the log
    return Report(findings + _clients_check(Context(store, transcripts)))


def doctor_mend() -> Iterator[str]:
    """Does what can lose nothing, and says what that was. The gate is a reviewer's to mend."""
    for mending in (derived_mend(), *(client_mend(client_named(name)) for name in CLIENT_NAMES)):
        try:
            yield from map(pastable, mending)
        except Exception as error:  # as with a check, the rest still runs
            yield pastable(f"Could not mend: {cause_of(error)}")


def _store_check() -> tuple[Store, list[Finding]]:
    store, finding = database_check()
    findings = guarded("database", lambda: [finding])
    if store.is_readable:
        findings += guarded("triggers", triggers_check)
        findings += guarded("chain", chain_check)
        findings += guarded("backups", backups_check)
        findings += guarded("project", project_check)
        findings += guarded("capture", distilling_check)
    findings += guarded("words", words_check)
    return store, findings + guarded("model", model_check) + guarded("vectors", vectors_check)


def _clients_check(context: Context) -> list[Finding]:
    if is_sample():  # the demo has a HOME of its own, but the user's PATH
        return [Finding("agents", "ok", "The demo does not look at your agents.")]

    def check(name: str) -> list[Finding]:
        return guarded("connection", lambda: client_check(client_named(name), context), client=name)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        findings = [finding for found in pool.map(check, CLIENT_NAMES) for finding in found]
    return findings or [
        Finding(
            "agents",
            "warning",
            "No agent that memvet knows is installed here.",
            "memvet connect --help",
        )
    ]
