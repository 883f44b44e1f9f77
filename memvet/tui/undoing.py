"""Undoing the verdicts that were given on one screen."""

from django.utils.translation import gettext as _

from base.errors import Refusal
from review.audit import Authority
from review.undo import Undone, verdict_undo


class Batches(list[str]):
    """Those of one screen's verdicts, oldest first. The store's thread alone touches it."""

    def undo_latest(self, by: Authority) -> Undone:
        """Never a verdict from before this run, which the reviewer may not remember."""
        if not self:
            raise Refusal(_("Nothing to undo here; `memvet undo` takes back an earlier verdict."))
        try:
            undone = verdict_undo(self[-1], by=by)
        except Refusal:  # unlike a locked database, this would block every undo before it
            self.pop()
            raise
        self.pop()
        return undone
