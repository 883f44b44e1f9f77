"""Every command, so that listing and completing their names need import none of them."""

from typing import Literal, NamedTuple


class Entry(NamedTuple):
    location: str
    summary: str  # a test holds it equal to the first sentence of the command's help
    needs: Literal["nothing", "source", "store", "orm"] = "orm"  # the source may be a server


SECTIONS = {
    "Start here": {
        "setup": Entry("memvet.setup.command:setup", "Connect every agent on this machine."),
        "open": Entry("memvet.server_commands:open_app", "Open the review queue in your browser."),
        "recall": Entry(
            "recall.commands:recall", "Search the approved cards, as an agent does.", "source"
        ),
        "search": Entry(
            "history.commands.search:search",
            "Search everything that your agents have said and done.",
            "nothing",
        ),
        "doctor": Entry(
            "memvet.doctor.command:doctor",
            "Check the store, and recall and capture in each agent.",
            "nothing",
        ),
    },
    "Review": {
        "queue": Entry(
            "review.commands.queue:queue", "Show the proposals that wait for a verdict."
        ),
        "approve": Entry("review.commands.verdicts:approve", "Make proposals memory."),
        "reject": Entry("review.commands.verdicts:reject", "Turn proposals down."),
        "snooze": Entry("review.commands.verdicts:snooze", "Put proposals off until later."),
        "undo": Entry("review.commands.verdicts:undo", "Take back your latest verdict."),
        "compare": Entry(
            "review.commands.queue:compare",
            "Compare the queue with the live cards now.",
        ),
        "stale": Entry(
            "review.stale.commands:stale",
            "Show the cards whose files have changed, with each file's diff.",
        ),
        "tui": Entry(
            "memvet.tui.command:tui", "Review, search and read the ledger in this terminal."
        ),
    },
    "Cards": {
        "propose": Entry(
            "recall.propose_command:propose",
            "Put a new card, or a change to one, in the queue.",
            "source",
        ),
        "distill": Entry("capture.commands:distill", "Turn past sessions into a few proposals."),
        "cards": Entry("memory.commands:cards", "List the approved cards."),
        "read": Entry("recall.commands:read", "Print one approved card, whole.", "source"),
        "try": Entry(
            "recall.try_command:try_",
            "Show the cards that a prompt or a call would bring, and why.",
            "source",
        ),
        "backtest": Entry(
            "memvet.backtest.command:backtest",
            "Try a card's or a proposal's cues on past tool calls.",
        ),
        "core": Entry(
            "review.commands.cards:core",
            "List, add, remove or move the cards that every session gets.",
        ),
        "project": Entry(
            "review.commands.projects:project",
            "Show this folder's project and its names, or join another to it.",
        ),
        "move": Entry(
            "review.commands.cards:move_cards", "Make cards apply to another project, or to all."
        ),
        "private": Entry(
            "review.commands.cards:private", "Keep cards from being published, or list those kept."
        ),
        "delete": Entry("review.commands.cards:delete", "Move cards to the bin."),
        "bin": Entry(
            "review.commands.cards:bin_", "List the deleted cards that can still be restored."
        ),
        "restore": Entry("review.commands.cards:restore", "Bring cards back from the bin."),
    },
    "History": {
        "show": Entry(
            "history.commands.show:show",
            "Print a record, a part of one, or a session, in full.",
            "nothing",
        ),
        "zoom": Entry(
            "history.commands.moving:zoom",
            "Print a record in full, with those before and after it.",
            "nothing",
        ),
        "sessions": Entry(
            "history.commands.sessions:sessions",
            "List sessions, or outline one at a line per message.",
            "nothing",
        ),
        "blame": Entry(
            "history.commands.work:blame",
            "List the sessions that changed a file, and what was asked.",
            "nothing",
        ),
        "handoff": Entry(
            "history.commands.work:handoff",
            "Write a brief from which another agent can continue a session.",
            "nothing",
        ),
        "timeline": Entry(
            "history.commands.sessions:timeline",
            "Count sessions, records and failures by day.",
            "nothing",
        ),
        "forget": Entry(
            "upkeep.commands.forgetting:forget",
            "Remove sessions from all that memvet keeps, for good.",
            "nothing",
        ),
        "exclude": Entry(
            "upkeep.commands.forgetting:exclude", "Leave a project out of history.", "nothing"
        ),
        "sources": Entry(
            "history.commands.sources:sources",
            "Show where history was looked for, found and skipped.",
            "nothing",
        ),
        "browse": Entry(
            "memvet.tui.command:browse",
            "Read and search agents' sessions in this terminal.",
            "nothing",
        ),
        "journal": Entry(
            "journal.commands:journal",
            "List and record decisions, with the files that they cite.",
            "nothing",
        ),
    },
    "Refs": {
        "meta": Entry(
            "history.commands.sessions:meta",
            "Describe a session or a record: its times, size and file.",
            "nothing",
        ),
        "nav": Entry(
            "history.commands.moving:nav",
            "Move from a ref to its parent, children or neighbours.",
            "nothing",
        ),
        "filter": Entry(
            "history.commands.moving:filter_",
            "Narrow a list of refs, or a session's records.",
            "nothing",
        ),
        "diff": Entry(
            "history.commands.show:diff", "Compare two records, or two sessions.", "nothing"
        ),
        "copy": Entry(
            "history.commands.show:copy", "Put records' text on the clipboard.", "nothing"
        ),
        "var": Entry(
            "history.commands.var:var",
            "List, set, merge, drop and clear saved lists of refs.",
            "nothing",
        ),
    },
    "Terminal": {
        "run": Entry(
            "history.commands.running:run",
            "Run a command, and keep its output as history.",
            "nothing",
        ),
        "pipe": Entry(
            "history.commands.running:pipe",
            "Pass a pipe on, and keep what went through it as history.",
            "nothing",
        ),
        "shell": Entry(
            "memvet.shell_command:shell",
            "Capture your shell's commands; pause, ignore and forget.",
            "nothing",
        ),
        "completion": Entry(
            "memvet.completion_command:completion",
            "Print the script that makes Tab complete memvet's commands.",
            "nothing",
        ),
    },
    "Accounting": {
        "status": Entry(
            "recall.commands:status",
            "Sum up this project's memory and its latest verdicts.",
            "source",
        ),
        "context": Entry(
            "recall.commands:context", "Print the block that a session starts with.", "source"
        ),
        "feedback": Entry(
            "recall.commands:feedback", "Say whether a recalled card helped.", "source"
        ),
        "ledger": Entry(
            "ledger.commands:ledger", "Show what memory has cost, and whether it helped."
        ),
        "audit": Entry(
            "review.commands.audit:audit", "Show or verify the log of who changed what, and why."
        ),
    },
    "Your data": {
        "import": Entry(
            "transfer.commands.importing:import_",
            "Put the cards of a file or a folder in the queue.",
        ),
        "publish": Entry(
            "transfer.commands.publishing:publish",
            "Write this project's cards to .memvet/cards/, for git.",
        ),
        "sync": Entry(
            "transfer.commands.syncing:sync",
            "Propose what has changed in published cards and imported rules.",
        ),
        "export": Entry(
            "transfer.commands.exporting:export",
            "Write the approved cards to a folder, as Markdown or JSON.",
        ),
        "mirror": Entry(
            "transfer.commands.exporting:mirror",
            "Update the Markdown mirror, and propose the edits made there.",
        ),
        "backup": Entry(
            "upkeep.commands.backups:backup",
            "Back up to FILE, list the backups, or restore one.",
            "nothing",
        ),
        "migrate": Entry(
            "upkeep.commands.migrating:migrate",
            "Create or upgrade the store's tables now.",
            "nothing",
        ),
        "erase": Entry("upkeep.commands.erasing:erase", "Remove a card's words for good."),
    },
    "Agents": {
        "connect": Entry(
            "hosts.commands:connect",
            "Give an agent the memory tools and your core cards.",
            "nothing",
        ),
        "disconnect": Entry(
            "hosts.commands:disconnect", "Take memvet out of an agent's settings.", "nothing"
        ),
        "mcp": Entry("memvet.mcp_command:mcp", "Serve the memory tools over stdio.", "nothing"),
        "hook": Entry(
            "hosts.commands:hook", "Answer an agent's hook, whose payload is on stdin.", "nothing"
        ),
    },
    "Hosting": {
        "serve": Entry("memvet.server_commands:serve", "Run the web app in this terminal."),
        "token": Entry(
            "review.commands.tokens:token",
            "List, add or revoke the tokens that agents use over HTTP.",
        ),
        "server": Entry(
            "remote.commands:server",
            "Use a memvet server from this machine; alone, show the state.",
            "nothing",
        ),
        "share": Entry(
            "sharing.share.commands:share",
            "Let machines that you invite read this project's history.",
            "nothing",
        ),
        "remote": Entry(
            "sharing.remotes.commands:remote",
            "Read the history that another machine shares.",
            "nothing",
        ),
    },
    "Set-up": {
        "demo": Entry(
            "memvet.demo.command:demo",
            "Try memvet on sample data, in a store that is thrown away.",
            "nothing",
        ),
        "uninstall": Entry(
            "memvet.uninstall_command:uninstall",
            "Disconnect every agent and shell, and stop the servers.",
            "nothing",
        ),
        "reviewer": Entry(
            "review.commands.reviewers:reviewer",
            "List, add or limit the people who give verdicts.",
        ),
        "config": Entry("memvet.config_commands:config", "List, read or change settings."),
        "model": Entry(
            "memory.model_commands:model",
            "Show or download the model that finds cards by meaning.",
            "store",
        ),
        "reindex": Entry(
            "memory.model_commands:reindex",
            "Bring the search index and the vectors up to date.",
            "store",
        ),
        "help": Entry(
            "memvet.cli:help_", "List the everyday commands, or describe one in full.", "nothing"
        ),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
# What `memvet help` shows, in the order in which a person needs them.
EVERYDAY = (
    *("setup", "open", "tui", "propose", "recall", "try"),
    *("search", "handoff", "publish", "backup", "doctor", "demo"),
)
