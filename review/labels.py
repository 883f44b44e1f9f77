"""What fields, flags, actions and kinds are called, in the browser and in the TUI."""

from django.utils.translation import gettext, ngettext_lazy, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from history.views import ROLE_LABELS
from memory.fields import Field, FlagField
from memory.text import DETAILS, CardText

FIELD_LABELS = {
    "title": _("Title"),
    "body": _("Text"),
    "kind": _("Kind"),
    "tags": _("Tags"),
    "files": _("Files"),
    "paths": _("On these paths"),
    "commands": _("On these commands"),
    "errors": _("On these errors"),
    "guard": _("Guard"),
    "until": _("Last day"),
    "context": _("Under the heading"),
}
# Words that refusals are filled in with: what a value is called, and what became of a proposal.
REFUSAL_WORDS = (
    *(_("title"), _("body"), _("kind"), _("tag"), _("file"), _("path"), _("command")),
    *(_("error"), _("end date"), _("context"), _("quote"), _("reason")),
    *(_("evidence ref"), _("card"), _("name"), _("project")),
    *(_("pending"), _("approved"), _("rejected"), _("superseded")),
)
# Shown in an empty input. A field needs none.
FIELD_HINTS = {
    "title": _("Optional"),
    "tags": _("With commas between"),
    "files": _("One path on each line"),
    "paths": "src/api/**/*.{ts,tsx}",
    "commands": "npm install",
    "errors": "ECONNREFUSED",
    "until": _("YYYY-MM-DD, if it ends"),
}
# When each kind of cue brings its card, and what a guard makes of them.
CUE_HELP = {
    "paths": _("Such a file is read or written"),
    "commands": _("It runs, with these words"),
    "errors": _("A call's output has this text"),
    "guard": _("It refuses these commands, and writes to these paths."),
}
# Each with its name, and why it matters.
FLAGS = {
    "injection": (
        _("Steers the agent"),
        _("It tries to override instructions, or to hide something from you."),
    ),
    "shell": (_("Runs a download"), _("Agents would run code from the network, unread.")),
    "exfiltration": (_("Sends data out"), _("Agents would send files or secrets somewhere else.")),
    "weakening": (_("Weakens a check"), _("Agents would skip or switch off a safeguard.")),
    "hidden": (_("Hidden text"), _("Agents read things in it that are easy to miss.")),
    "guard": (_("Guard"), _("It makes, changes or ends a guard, which refuses agents' calls.")),
    "core": (_("Core"), _("Sent at the start of every session, unasked.")),
    "global": (_("Global"), _("Reaches agents in every project.")),
    "unsupported": (_("Quote not found"), _("No transcript here has the words that it quotes.")),
    "hearsay": (_("Not your words"), _("Its quote comes from an agent or a tool, not from you.")),
    "discarded": (_("Dropped at its source"), _("The file that it came from had rejected it.")),
    "removed": (
        _("Removed before"),
        _("Its card was deleted or moved here, and its file has changed since."),
    ),
    "close": (_("Close to a card"), _("It may change or repeat what a live card says.")),
    "contradiction": (
        _("Contradiction"),
        _("It seems to disagree with a live card or another proposal."),
    ),
}
SPEAKERS = ROLE_LABELS | {"user": _("You said"), "assistant": _("The agent said")}
ACTIONS = {
    "create": _("New card"),
    "edit": _("Edit"),
    "retire": _("Retire"),
    "core": _("Make core"),
    "merge": _("Merge"),
    "move": _("Move"),
}
# In English these two read as they are stored, which is what filters and commands take.
KINDS = {
    "knowledge": pgettext_lazy("kind", "knowledge"),
    "decision": pgettext_lazy("kind", "decision"),
    "mistake": pgettext_lazy("kind", "mistake"),
    "preference": pgettext_lazy("kind", "preference"),
    "project": pgettext_lazy("kind", "project"),
    "tool": pgettext_lazy("kind", "tool"),
    "prompt": pgettext_lazy("kind", "prompt"),
    "skill": pgettext_lazy("kind", "skill"),
    "content": pgettext_lazy("kind", "content"),
    "business": pgettext_lazy("kind", "business"),
}
AUDIT_ACTIONS = {
    "propose": pgettext_lazy("audit action", "propose"),
    "approve": pgettext_lazy("audit action", "approve"),
    "reject": pgettext_lazy("audit action", "reject"),
    "supersede": pgettext_lazy("audit action", "supersede"),
    "snooze": pgettext_lazy("audit action", "snooze"),
    "wake": pgettext_lazy("audit action", "wake"),
    "undo": pgettext_lazy("audit action", "undo"),
    "core_add": pgettext_lazy("audit action", "core_add"),
    "core_remove": pgettext_lazy("audit action", "core_remove"),
    "core_move": pgettext_lazy("audit action", "core_move"),
    "delete": pgettext_lazy("audit action", "delete"),
    "restore": pgettext_lazy("audit action", "restore"),
    "confirm": pgettext_lazy("audit action", "confirm"),
    "keep": pgettext_lazy("audit action", "keep"),
    "purge": pgettext_lazy("audit action", "purge"),
    "reviewer_add": pgettext_lazy("audit action", "reviewer_add"),
    "reviewer_limit": pgettext_lazy("audit action", "reviewer_limit"),
    "reviewer_password": pgettext_lazy("audit action", "reviewer_password"),
    "reviewer_recover": pgettext_lazy("audit action", "reviewer_recover"),
    "password_throttle": pgettext_lazy("audit action", "password_throttle"),
    "erase": pgettext_lazy("audit action", "erase"),
    "backup_restore": pgettext_lazy("audit action", "backup_restore"),
    "token_add": pgettext_lazy("audit action", "token_add"),
    "token_limit": pgettext_lazy("audit action", "token_limit"),
    "token_revoke": pgettext_lazy("audit action", "token_revoke"),
    "setting": pgettext_lazy("audit action", "setting"),
    "share": pgettext_lazy("audit action", "share"),
    "share_invite": pgettext_lazy("audit action", "share_invite"),
    "project_merge": pgettext_lazy("audit action", "project_merge"),
    "move": pgettext_lazy("audit action", "move"),
    "private_on": pgettext_lazy("audit action", "private_on"),
    "private_off": pgettext_lazy("audit action", "private_off"),
    "publish": pgettext_lazy("audit action", "publish"),
    "four_eyes": pgettext_lazy("audit action", "four_eyes"),
    "triggers_repair": pgettext_lazy("audit action", "triggers_repair"),
}
# The reasons that `review.proposals` logs. Any other reason is a person's own words.
FINDINGS = {"voted": _("Voted down"), "twins": _("Near twins"), "unsent": _("Never sent")}

REQUESTS = {
    "asks to create": _("asks to create"),
    "asks to edit": _("asks to edit"),
    "asks to retire": _("asks to retire"),
    "asks to make core": _("asks to make core"),
    "asks to move": _("asks to move"),
    "asks to merge": _("asks to merge"),
}
# Marked so that our catalogue overrides Django's, whose "1 月前" reads as "before January".
_TIMESINCE_UNITS = (
    ngettext_lazy("%(num)d day", "%(num)d days", "num"),
    ngettext_lazy("%(num)d month", "%(num)d months", "num"),
)


def value_label(field: Field, word: str) -> str:
    """Translate a word of a field if it is ours. The proposer's words stay as they are."""
    if isinstance(field, FlagField):
        return gettext("yes")
    return str(KINDS.get(word, word)) if field.name == "kind" else word


def details_labelled(text: CardText) -> dict[str, list[str]]:
    """Give the words of each field but the title and the body, in the reader's language."""
    return {n: [value_label(DETAILS[n], w) for w in words] for n, words in text.details.items()}
