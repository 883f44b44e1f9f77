"""`memvet sync` keeps imported cards in step with their rules files."""

import json
from pathlib import Path

import pytest

from base.scope import scope_of
from ledger.caller import Caller
from memory.models import Card
from review.authoring import card_write, proposal_reword
from review.drafts import Draft
from review.models import Proposal
from tests.helpers import git, propose, run, run_as_reviewer, run_json, stored_bytes
from transfer.documents.verdict import document_decide

PORT = "The API listens on port 8080 in development."
PNPM = "Install dependencies with `pnpm install`. Keep the lockfile committed."
LOGS = "Mask card numbers before writing any log line."
RULES = f"# Shop\n\n## Running\n\n- {PORT}\n- {PNPM}\n\n## Safety\n\n- {LOGS}\n"
NEW = "Write dates as ISO 8601 strings everywhere."


@pytest.fixture(autouse=True)
def imported(reviewer):
    git(Path.cwd(), "init", "-b", "main")
    write(RULES)
    git(Path.cwd(), "add", ".")
    git(Path.cwd(), "commit", "-m", "rules")
    run_json("import", "--rules")


def write(text, name="AGENTS.md"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())


def approve():
    assert run_as_reviewer("approve", "--all", "--flagged-too").exit_code == 0


def waiting():
    return sorted((p.action, p.revision.body) for p in Proposal.objects.pending())


def synced(text=None):
    """What waits after a sync. A second sync must add nothing."""
    if text is not None:
        write(text)
    run_json("sync")
    again = run_json("sync")
    assert (again["proposed"], again["withdrawn"]) == (0, 0)
    return waiting()


def card(body):
    return Card.objects.live().get(revision__body=body)


def port(number):
    return RULES.replace("8080", str(number))


def test_edits_to_a_rule_whose_card_you_deleted_are_flagged():
    approve()
    run_as_reviewer("delete", card(PORT).id)
    for number in (9090, 7070):
        assert synced(port(number)) == [("create", PORT.replace("8080", str(number)))]
        assert Proposal.objects.pending().get().flags == ["removed"]


def test_edits_additions_and_retirements_are_proposed():
    approve()
    edited = card(PORT).id
    write(port(9090).replace(LOGS, NEW))
    assert run_json("sync")["proposed"] == 3
    assert synced() == [("create", NEW), ("edit", PORT.replace("8080", "9090")), ("retire", LOGS)]
    assert card(PORT).id == edited
    approve()
    assert card(PORT.replace("8080", "9090")).id == edited
    assert synced(RULES) == [("create", LOGS), ("edit", PORT), ("retire", NEW)]


def test_an_edit_keeps_what_the_reviewer_added(reviewer):
    approve()
    added = {"commands": ["npm install"], "guard": True, "tags": ["js"], "title": "Packages"}
    card_write(Draft.of(body=PNPM, replaces=card(PNPM).id, **added), by=reviewer, scope=None)
    before = card(PNPM).text
    synced(RULES.replace("pnpm install", "pnpm i"))
    after = Proposal.objects.pending().get().revision.text
    assert after == before._replace(body=PNPM.replace("pnpm install", "pnpm i"))


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "\ufeff" + RULES.replace("\n", "\r\n")},
        {"AGENTS.md": RULES.replace("- ", "1. ").replace("on port", "on\n   port")},
        {"AGENTS.md": RULES.replace("Mask card", "**Mask** _card_").replace("line.", "line")},
        {"AGENTS.md": RULES.replace("- ", "")},
        {"AGENTS.md": f"## Other\n\n* {LOGS}\n* {PNPM}\n* {PORT}\n"},
        {"AGENTS.md": RULES.replace(f"- {LOGS}", ""), "CLAUDE.md": f"- {LOGS}\n"},
        {"AGENTS.md": "@CLAUDE.md\n", "CLAUDE.md": RULES},
        {"AGENTS.md": f"{RULES}\n## Again\n\n- {PORT}\n", "api/AGENTS.md": f"- {NEW}\n"},
    ],
)
@pytest.mark.parametrize("is_approved", [True, False])
def test_moving_and_reformatting_make_no_noise(files, is_approved):
    if is_approved:
        approve()
    before = waiting()
    for name, text in files.items():
        write(text, name)
    assert synced() == before


def test_a_list_that_is_cut_otherwise_gives_only_its_change():
    steps = [f"Check the {word} twice before you go on." for word in "abcdefghijk"]
    steps = [step.replace("the ", f"the valve{n} ") for n, step in enumerate(steps)]

    def listing(chosen):
        return f"{RULES}\n## Steps\n\nDo these:\n\n" + "".join(f"- {s}\n" for s in chosen)

    approve()
    assert len(synced(listing(steps))) == len(steps)
    approve()
    assert synced(listing(steps[:5])) == [("retire", step) for step in sorted(steps[5:])]
    approve()
    assert synced(listing([*steps[:5], NEW])) == [("create", NEW)]


def test_a_renamed_file_is_still_followed():
    approve()
    Path("AGENTS.md").rename("CLAUDE.md")
    assert synced() == []
    write(f"{port(1)}- {NEW}\n", "CLAUDE.md")
    assert [action for action, _ in synced()] == ["create", "edit"]


def test_a_ban_or_another_reach_is_a_change():
    approve()
    synced(RULES.replace("Safety", "Never"))
    assert Proposal.objects.pending().get().revision.context == "Shop › Never"
    write(f"- {LOGS}\n", "api/AGENTS.md")
    synced(RULES.replace(f"- {LOGS}", ""))
    assert Proposal.objects.pending().get().revision.paths == ["api/**"]


@pytest.mark.parametrize("text", [port(1), f"{RULES}- {NEW}\n", RULES.replace(f"- {LOGS}", "")])
def test_a_rejected_change_stays_rejected(text):
    approve()
    assert len(synced(text)) == 1
    run_as_reviewer("reject", Proposal.objects.pending().get().id)
    assert synced() == synced(RULES) == synced(text) == []


@pytest.mark.parametrize("action", ["edit", "create"])
def test_a_newer_change_takes_the_place_of_a_waiting_one(action):
    if action == "edit":
        approve()
    before = waiting()
    for number in (1, 2, 1):
        found = [row for row in synced(port(number)) if "port" in row[1]]
        assert found == [(action, PORT.replace("8080", str(number)))]
    assert synced(RULES) == before


def test_a_reworded_card_stands_until_its_rule_changes(reviewer):
    proposal = Proposal.objects.get(revision__body=PORT)
    proposal_reword(proposal.id, Draft(body="Dev server: 8080."), by=reviewer)
    approve()
    assert synced(RULES.replace("Running", "Run")) == []
    assert synced(port(1)) == [("edit", PORT.replace("8080", "1"))]
    assert Proposal.objects.pending().get().card_id == proposal.card_id
    assert synced(RULES) == []


def test_joined_and_split_cards_take_only_their_part_of_a_change(reviewer):
    one, two = (Proposal.objects.get(revision__body=body) for body in (PORT, PNPM))
    cut = PNPM.index("Keep")
    keys = [f"{one.id}.0-{len(PORT)}+{two.id}.0-{cut}", f"{two.id}.{cut}-{len(PNPM)}"]
    document_decide(one, ticked=dict.fromkeys(keys, ()), unticked=[], by=reviewer)
    approve()
    assert synced() == []
    assert synced(RULES.replace("committed", "ignored")) == [("edit", "Keep the lockfile ignored.")]
    both = f"{PORT.replace('8080', '1')}\n\nInstall dependencies with `pnpm i`."
    assert synced(port(1).replace("pnpm install", "pnpm i")) == [("edit", both)]
    assert synced(RULES.replace(f"- {PORT}\n", "")) == [("edit", PNPM[:cut].strip())]


def test_an_erased_rule_leaves_no_words_and_does_not_return():
    approve()
    assert run_as_reviewer("erase", card(LOGS).id).exit_code == 0
    assert synced() == []
    assert b"Mask card numbers" not in stored_bytes()


def test_a_file_in_conflict_or_a_secret_retires_nothing():
    approve()
    write("<<<<<<< HEAD\n- One rule here.\n=======\n- Another there.\n>>>>>>> other\n")
    assert "conflict markers" in run("sync").stderr
    write(RULES.replace("8080", "8080 with DB_PASSWORD=swordfish"))
    assert [fault["line"] for fault in run_json("sync")["faults"]] == [5]
    assert waiting() == []


def test_other_branches_make_no_noise():
    approve()
    git(Path.cwd(), "switch", "-c", "feature")
    assert synced(f"{RULES}- {NEW}\n") == []
    run_json("import", "--rules")
    approve()
    git(Path.cwd(), "commit", "-am", "more")
    git(Path.cwd(), "switch", "main")
    assert synced() == []
    git(Path.cwd(), "merge", "feature")
    assert synced() == []
    assert synced(RULES) == [("retire", NEW)]
    git(Path.cwd(), "switch", "-c", "next")
    write(port(1))
    assert run_json("sync", "--this-branch")["proposed"] == 1


def test_a_file_that_a_sparse_checkout_leaves_out_keeps_its_cards():
    Path("web").mkdir()
    Path("web/AGENTS.md").write_text(f"- {NEW}\n")
    git(".", "add", ".")
    git(".", "commit", "-m", "web")
    run_json("import", "--rules")
    approve()
    git(".", "sparse-checkout", "set", "--cone", "api")
    assert (Path("web").exists(), synced()) == (False, [])
    git(".", "sparse-checkout", "disable")
    git(".", "rm", "web/AGENTS.md")
    assert synced() == [("retire", NEW)]


def test_a_global_file_outside_the_project_is_followed_from_any(tmp_path, monkeypatch):
    file = tmp_path / "user/CLAUDE.md"
    file.write_text(f"- {NEW}\n")
    run_json("import", file, "--global")
    approve()
    monkeypatch.chdir(tmp_path)
    file.write_text(f"- {NEW.replace('8601', '9999')}\n")
    assert synced() == [("edit", NEW.replace("8601", "9999"))]


def test_cards_that_0_2_0_imported_are_followed():
    approve()
    caller = Caller("cli", "", "import", scope_of(Path.cwd()))
    old = [NEW, "Deploy on Tuesdays after the standup.", "Squash each branch when merging."]
    for line, body in enumerate(old, 3):
        propose(f"Habits: {body}", caller=caller, evidence=[f"CLAUDE.md:{line}"])
    approve()
    write(f"## Habits\n\n- {NEW}\n- Deploy on Mondays after the standup.\n", "CLAUDE.md")
    assert synced() == [
        ("edit", "Deploy on Mondays after the standup."),
        ("retire", f"Habits: {old[2]}"),
    ]


def test_a_hook_starts_a_sync_only_when_a_file_has_changed(monkeypatch):
    started = []
    monkeypatch.setattr("base.detach.job_start", lambda *command, **_: started.append(command))
    payload = json.dumps({"session_id": "s", "cwd": str(Path.cwd())})
    approve()
    synced()
    run("hook", "claude", "session-start", input=payload)
    assert started == []
    write(port(1))
    run("hook", "claude", "session-start", input=payload)
    monkeypatch.chdir("..")
    assert run_json(*started[0])["proposed"] == 1
