"""One sync of a checkout, over each kind of file that cards follow."""

from pathlib import Path

from filelock import FileLock

from base.identity.git_files import head_of
from base.scope import scope_of
from ledger.caller import Caller
from memory.embedding.backlog import backlog_detach
from transfer.publishing import FOLDER
from transfer.publishing.incoming import cards_sync
from transfer.syncing.branch import is_on_default_branch
from transfer.syncing.remembering import CLIENT
from transfer.syncing.report import SyncReport
from transfer.syncing.rules import rules_sync
from transfer.syncing.watch import lock_path, signatures_of, watch_note


def checkout_sync(*, any_branch: bool = False, is_client: bool = False) -> SyncReport:
    """Sync the checkout of the current folder. A client of a server takes in no published cards."""
    scope = scope_of(Path.cwd())
    root = scope.checkout or Path.cwd()
    with FileLock(lock_path()):
        head = signatures_of([str(head_of(root))])
        folder = signatures_of([str(root / FOLDER)])  # a pull may bring it
        report = SyncReport(is_other_branch=not (any_branch or is_on_default_branch(root)))
        caller = Caller(CLIENT, "", "import", scope)
        rules_sync(root, caller, report)
        if not is_client:  # second, so that it finds a change that the rules have proposed too
            cards_sync(root, caller, report)
        is_waiting = report.watched or report.is_other_branch or any(folder.values())
        watch_note(root, report.watched | folder | (head if is_waiting else {}))
    if report.proposals:
        backlog_detach()
    return report
