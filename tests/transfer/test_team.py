"""Two people share cards through a bare remote, each with a clone and a store of their own."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from memory.models import Card
from review.authoring import card_write
from review.drafts import Draft
from review.models import Proposal
from tests.helpers import (
    BROWSER_KEY,
    FAKE_KEY,
    PASSWORD,
    REVIEWER,
    approved,
    git,
    json_as_reviewer,
    propose,
    repository,
    run,
    run_as_reviewer,
    run_json,
    stored_bytes,
    use_current_home,
)
from transfer.publishing.outgoing import publications_due

PORT = "The API listens on port 8080 in development."
LOGS = "Mask card numbers before writing any log line."
DATES = "Write dates as ISO 8601 strings everywhere."
CARDS = Path(".memvet/cards")

pytestmark = pytest.mark.sqlite  # each teammate's store is a copy of a file


class Team:
    def __init__(self, folder, monkeypatch, reviewer):
        self.folder, self.monkeypatch, self.reviewer = folder, monkeypatch, reviewer

    def be(self, name):
        self.name = name
        self.monkeypatch.setenv("MEMVET_HOME", str(self.folder / f"{name}-data"))
        self.monkeypatch.chdir(self.folder / name)
        use_current_home()

    def commit(self, subject="Change the cards"):
        git(".", "add", "-A")
        git(".", "commit", "-m", subject, "--author", f"{self.name} <{self.name}@example.com>")

    def push(self):
        self.commit()
        git(".", "push", "origin", "HEAD")

    def share(self):
        publish()
        self.push()

    def pull(self, name):
        self.be(name)
        git(".", "pull", "--no-rebase", "origin", "main")
        return synced()

    def edit(self, old, new, **fields):
        draft = Draft.of(body=new, replaces=card(old).id, **fields)
        card_write(draft, by=self.reviewer, scope=None)


@pytest.fixture
def team(reviewer, home, tmp_path, monkeypatch):
    """Two clones, `one` and `two`, with no cards yet."""
    use_current_home()
    monkeypatch.setattr("base.detach.memvet_detached", lambda *_, **__: None)
    git(tmp_path, "init", "--bare", "-b", "main", "remote.git")
    team = Team(tmp_path, monkeypatch, reviewer)
    for name in ("one", "two"):
        shutil.copytree(home, tmp_path / f"{name}-data")
        git(tmp_path, "clone", "remote.git", name)
        team.be(name)
        if name == "one":
            git(".", "checkout", "-B", "main")
            Path("README").write_text("Shop")
            team.push()
    team.be("one")
    return team


@pytest.fixture
def pair(team):
    """Both have the same two cards. `one` is at the keyboard."""
    approved(PORT)
    approved(LOGS)
    team.share()
    team.pull("two")
    approve()
    team.be("one")
    return team


def publish():
    return json_as_reviewer("publish")


def changes():
    done = publish()
    return len(done["written"]), len(done["removed"])


def approve():
    json_as_reviewer("approve", "--all", "--flagged-too")


def reject():
    json_as_reviewer("reject", "--all")


def synced(*options):
    """What waits after a sync. A second sync must add nothing."""
    run_json("sync", *options)
    again = run_json("sync", *options)
    assert (again["proposed"], again["withdrawn"]) == (0, 0)
    return sorted((p.action, p.revision.body) for p in Proposal.objects.pending())


def card(body):
    return Card.objects.live().get(revision__body=body)


def live():
    return sorted(Card.objects.live().values_list("revision__body", flat=True))


def files():
    return {path.name: path.read_bytes() for path in CARDS.glob("*.md")}


def file_of(body):
    (path,) = (path for path in CARDS.rglob("*.md") if body.encode() in path.read_bytes())
    return path


def due():
    return sum(number for _, number in publications_due())


def port(number):
    return PORT.replace("8080", str(number))


def test_changes_go_both_ways_and_only_as_proposals(team):
    approved(PORT)
    approved(LOGS)
    team.share()
    assert team.pull("two") == [("create", LOGS), ("create", PORT)]
    assert "8080" not in run("recall", "API port").stdout
    approve()
    assert "8080" in run("recall", "API port").stdout
    assert (due(), changes()) == (0, (0, 0))
    name = file_of(PORT)
    team.edit(PORT, port(9090), title="Another title")
    json_as_reviewer("delete", card(LOGS).id)
    approved(DATES)
    assert (due(), changes(), due()) == (3, (2, 1), 0)
    assert file_of(port(9090)) == name
    team.push()
    assert team.pull("one") == [("create", DATES), ("edit", port(9090)), ("retire", LOGS)]
    assert (live(), due()) == ([LOGS, PORT], 0)
    approve()
    assert (live(), due(), changes()) == ([port(9090), DATES], 0, (0, 0))
    assert run("audit", "verify").exit_code == 0


def test_every_field_arrives_and_a_guard_needs_its_own_look(team):
    fields = {"commands": ["npm install"], "paths": ["web/**"], "errors": ["ERR: 1"], "guard": True}
    approved(PORT, **fields, until="2999-01-01", context="Shop › Running", tags=["js"], title="是")
    text = card(PORT).text
    team.share()
    team.pull("two")
    assert len(json_as_reviewer("approve", "--all")["flagged"]) == 1
    assert live() == []
    approve()
    assert card(PORT).text == text


def test_only_the_projects_own_approved_words_are_published(team):
    approved(PORT, quote="a private remark", evidence=["notes.txt:3"], core=True)
    approved(LOGS, is_global=True)
    propose("Nobody has approved this.")
    json_as_reviewer("private", approved(DATES))
    assert run("publish").exit_code == 1
    assert not CARDS.exists()
    publish()
    ((name, page),) = files().items()
    shared_id = name.removesuffix(".md").rpartition("-")[2]
    assert name == f"the-api-listens-on-port-8080-in-{shared_id}.md"
    assert page.decode() == f"---\nid: {shared_id}\nkind: knowledge\n---\n\n{PORT}\n"
    assert [kept["body"] for kept in run_json("private")] == [DATES]


@pytest.mark.parametrize("command", [("delete",), ("move", "--global"), ("private",), ("erase",)])
def test_the_file_of_a_card_that_left_is_removed(pair, command):
    assert run_as_reviewer(command[0], card(LOGS).id, *command[1:]).exit_code == 0
    assert synced() == []
    if command[0] == "erase":
        assert not re.search(rb"(?i)mask.card.numbers", stored_bytes())
    assert (due(), changes(), due()) == (1, (0, 1), 0)
    pair.push()
    assert synced() == []
    assert pair.pull("two") == [("retire", LOGS)]


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "AGENTS.override.md"])
def test_a_personal_rules_file_is_published_only_when_asked(team, name):
    Path(name).write_text(f"- {PORT}\n")
    Path("CLAUDE.md").write_text(f"- {LOGS}\n")
    run_json("import", "--rules")
    approve()
    assert len(json_as_reviewer("publish", "--agents-md")["written"]) == 1
    assert file_of(LOGS)
    assert PORT not in Path("AGENTS.md").read_text()
    json_as_reviewer("private", card(PORT).id, "--off")
    assert changes() == (1, 0)


def test_a_private_card_can_be_published_again(pair):
    before = files()
    json_as_reviewer("private", card(LOGS).id)
    pair.share()
    json_as_reviewer("private", card(LOGS).id, "--off")
    publish()
    assert files() == before


@pytest.mark.parametrize("how", ["private", "global"])
def test_a_teammates_file_outlives_a_twin_that_is_kept_back(team, how):
    approved(PORT)
    team.share()
    team.be("two")
    twin = approved(PORT, is_global=how == "global")
    if how == "private":
        json_as_reviewer("private", twin)
    team.pull("two")
    assert (due(), changes(), len(files())) == (0, (0, 0), 1)


@pytest.mark.parametrize("keeps", ["mine", "theirs"])
def test_two_edits_are_a_conflict(pair, keeps):
    pair.edit(PORT, port(1))
    pair.share()
    pair.be("two")
    pair.edit(PORT, port(2))
    assert pair.pull("two") == [("edit", port(1))]
    refused = run_as_reviewer("approve", waiting := Proposal.objects.pending().get().id)
    assert (refused.exit_code, "Conflict" in refused.output) == (1, True)
    assert "waits for your verdict" in publish()["held"][0]["cause"]
    assert file_of(port(1))
    if keeps == "mine":
        reject()
        pair.share()
        assert pair.pull("one") == [("edit", port(2))]
        approve()
    else:
        json_as_reviewer("approve", waiting, "--over", card(port(2)).revision_id)
    assert (live(), changes()) == ([LOGS, port(2 if keeps == "mine" else 1)], (0, 0))


@pytest.mark.parametrize("how", ["delete", "move", "erase"])
def test_edits_to_a_card_that_you_removed_are_flagged(pair, how):
    pair.be("two")
    json_as_reviewer(how, card(PORT).id, *["--global"] * (how == "move"))
    for old, new in (PORT, port(1)), (port(1), DATES):
        pair.be("one")
        pair.edit(old, new)
        pair.share()
        assert pair.pull("two") == [("create", new)]
        run_as_reviewer("approve", "--all")
        assert "removed" in Proposal.objects.pending().get().flags


def test_an_edit_in_an_open_pull_request_still_conflicts(pair):
    git(".", "checkout", "-b", "mine")
    pair.edit(PORT, port(1))
    publish()
    pair.commit()
    git(".", "checkout", "main")
    pair.be("two")
    pair.edit(PORT, port(2))
    pair.share()
    assert pair.pull("one") == [("edit", port(2))]
    assert Proposal.objects.pending().get().is_outdated


@pytest.mark.parametrize("branch", ["main", "work"])
def test_publishing_spares_changes_that_were_not_taken_in(pair, branch):
    pair.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    approved(DATES)
    pair.share()
    theirs = files()
    pair.be("two")
    json_as_reviewer("delete", card(PORT).id)
    pair.edit(LOGS, "Mask everything.")
    git(".", "pull", "origin", "main")
    git(".", "checkout", "-B", branch)
    assert (changes(), files()) == ((0, 0), theirs)


def test_a_rejected_change_stays_rejected_and_stays_in_the_repository(pair):
    pair.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    approved(DATES)
    pair.share()
    pair.pull("two")
    reject()
    assert (synced(), due(), changes()) == ([], 0, (0, 0))
    pair.be("one")
    pair.edit(port(1), port(2))
    pair.share()
    assert pair.pull("two") == [("edit", port(2))]
    pair.be("one")
    pair.edit(port(2), port(1))
    pair.share()
    assert pair.pull("two") == []


def test_an_old_branch_or_commit_proposes_no_reverts(team):
    approved(PORT)
    approved(LOGS)
    team.share()
    team.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    team.share()
    team.edit(port(1), port(2))
    approved(DATES)
    team.share()
    team.pull("two")
    approve()
    for back in (1, 2, 3):
        git(".", "checkout", "-B", "old", f"origin/main~{back}")
        assert synced() == []
        assert synced("--this-branch") == []
        git(".", "checkout", "-B", "main", f"origin/main~{back}")
        assert synced() == []
    assert team.pull("two") == []


def test_what_is_published_on_a_branch_is_not_undone_on_main(pair):
    git(".", "checkout", "-b", "work")
    pair.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    approved(DATES)
    publish()
    pair.commit()
    pair.edit(port(1), port(2))
    publish()
    pair.commit()
    git(".", "checkout", "main")
    assert synced() == []
    git(".", "merge", "--squash", "work~1")
    pair.commit()
    assert synced() == []


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_is_synced_without_fetching(pair, tmp_path, lacking):
    git(tmp_path / "remote.git", "config", "uploadpack.allowFilter", "true")
    pair.edit(PORT, port(1))
    pair.share()
    file_of(port(1)).rename(CARDS / "port.md")
    (CARDS / "port.md").write_text((CARDS / "port.md").read_text().replace(port(1), port(2)))
    pair.push()
    file_of(LOGS).unlink()
    pair.push()
    shutil.rmtree(tmp_path / "two")
    git(tmp_path, "clone", "--no-local", f"--filter={lacking}", "remote.git", "two")
    pair.be("two")
    packs = {*Path(".git/objects/pack").iterdir()}
    assert synced() == [("edit", port(2)), ("retire", LOGS)]
    assert {*Path(".git/objects/pack").iterdir()} == packs
    named = Proposal.objects.pending().get(action="edit").evidence[1:]
    assert bool(named) == (lacking == "blob:none")


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
@pytest.mark.parametrize("index", ["true", "false"])
def test_a_sparse_clone_retires_no_card(pair, tmp_path, lacking, index):
    git(tmp_path / "remote.git", "config", "uploadpack.allowFilter", "true")
    shutil.rmtree(tmp_path / "two")
    options = ("--no-local", "--sparse", f"--filter={lacking}", "-c", f"index.sparse={index}")
    git(tmp_path, "clone", *options, "remote.git", "two")
    pair.be("two")
    assert (files(), synced()) == ({}, [])


@pytest.mark.parametrize("name", ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"])
def test_a_sync_from_another_repositorys_git_hook_reads_its_own(pair, tmp_path, monkeypatch, name):
    pair.edit(PORT, port(1))
    pair.share()
    pair.be("two")
    git(".", "pull", "origin", "main")
    other = repository(tmp_path / "other")
    place = {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GIT_WORK_TREE": "."}[name]
    monkeypatch.setenv(name, str(other / place))
    assert [commit["author"] for commit in run_json("sync")["commits"]] == ["one"]


def test_a_checkout_that_git_refuses_is_not_called_another_branch(pair):
    file_of(LOGS).unlink()
    git(".", "config", "core.repositoryFormatVersion", "99")
    assert "can't read this checkout" in run("sync").stdout
    assert synced("--this-branch") == [("retire", LOGS)]


def test_a_revert_in_git_is_a_change(pair):
    pair.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    approved(DATES)
    pair.share()
    pair.pull("two")
    git(".", "revert", "--no-edit", "HEAD")
    assert synced() == []
    git(".", "push")
    assert pair.pull("one") == [("create", LOGS), ("edit", PORT), ("retire", DATES)]
    approve()
    assert live() == [LOGS, PORT]


def test_a_revert_conflicts_with_an_edit_in_an_open_pull_request(pair):
    pair.edit(PORT, port(1))
    pair.share()
    git(".", "checkout", "-b", "mine")
    pair.edit(port(1), port(2))
    publish()
    pair.commit()
    git(".", "checkout", "main")
    git(".", "revert", "--no-edit", "HEAD")
    assert (synced(), changes()) == ([("edit", PORT)], (0, 0))
    assert Proposal.objects.pending().get().is_outdated


def test_rejected_words_that_you_write_later_get_no_second_file(pair):
    approved(DATES)
    pair.share()
    pair.pull("two")
    reject()
    card_write(Draft(body=DATES), by=pair.reviewer, scope=card(PORT).scope)
    assert (changes(), len(files()), due()) == ((0, 0), 3, 0)


def test_a_change_whose_approval_was_undone_is_spared_again(pair):
    pair.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    pair.share()
    pair.pull("two")
    approve()
    assert (synced(), changes()) == ([], (0, 0))
    json_as_reviewer("undo")
    assert (live(), changes()) == ([LOGS, PORT], (0, 0))


def test_changes_to_one_card_merge_in_git(pair):
    pair.edit(PORT, port(1))
    pair.share()
    pair.be("two")
    pair.edit(PORT, PORT, tags=["api"])
    publish()
    pair.commit()
    assert pair.pull("two") == [("edit", port(1))]
    approve()
    assert card(port(1)).text.tags == ("api",)


@pytest.mark.parametrize("stage", ["waiting", "approved", "published"])
def test_two_imports_of_one_rules_file_make_no_duplicates(team, stage):
    Path("AGENTS.md").write_text(f"# Shop\n\n## Running\n\n- {PORT}\n- {LOGS}\n")
    team.push()
    run_json("import", "--rules")
    approve()
    team.be("two")
    git(".", "pull", "origin", "main")
    run_json("import", "--rules")
    if stage != "waiting":
        approve()
    if stage == "published":
        publish()
        team.commit()
    team.be("one")
    team.share()
    assert len(team.pull("two")) == (2 if stage == "waiting" else 0)
    approve()
    assert (live(), len(files()), changes()) == ([LOGS, PORT], 2, (0, 0))
    team.be("one")
    Path("AGENTS.md").write_text(Path("AGENTS.md").read_text().replace("8080", "1"))
    synced()
    approve()
    team.share()
    assert team.pull("two") == [("edit", port(1))]


def test_a_card_that_began_with_the_same_words_is_the_same_card(team):
    approved(PORT)
    team.edit(PORT, port(1))
    team.share()
    team.be("two")
    approved(PORT)
    assert team.pull("two") == [("edit", port(1))]


def test_a_new_card_that_replaces_one_of_yours_keeps_its_file(pair):
    approved(port(1))
    pair.share()
    theirs = file_of(port(1))
    pair.pull("two")
    json_as_reviewer("approve", Proposal.objects.pending().get().id, "--replace", card(PORT).id)
    assert (synced(), changes(), file_of(port(1))) == ([], (0, 1), theirs)
    pair.push()
    assert synced() == []
    assert pair.pull("one") == [("retire", PORT)]


@pytest.mark.parametrize(
    "save",
    [
        lambda page: page.replace("\n", "\r\n").encode(),
        lambda page: page.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda page: page.encode("utf-16"),
        lambda page: (page.replace("kind:", "Kind: ") + "\n\n").encode(),
    ],
)
def test_files_saved_otherwise_or_renamed_are_no_change(pair, save):
    (CARDS / "api").mkdir()
    for number, path in enumerate(CARDS.glob("*.md")):
        (CARDS / "api" / f"{number}.MD").write_bytes(save(path.read_text()))
        path.unlink()
    assert (synced(), changes()) == ([], (0, 0))
    pair.push()
    assert (pair.pull("two"), changes()) == ([], (0, 0))


def test_a_hand_written_file_is_a_card(pair):
    more = " Times are in UTC, and have seconds.\n\nThat goes for logs too.\n"
    (CARDS / "dates.md").write_text(f"---\nglobal: true\ncore: true\n---\n{DATES}{more}")
    (CARDS / "README.md").write_text("These are our cards.")
    pair.push()
    assert pair.pull("two") == [("create", DATES + more.rstrip())]
    approve()
    assert (card(DATES + more.rstrip()).core, changes()) == (False, (0, 0))
    (CARDS / "dates.md").rename(CARDS / "times.md")
    assert synced() == []
    pair.commit()
    (CARDS / "times.md").write_text(DATES)
    assert synced() == [("edit", DATES)]
    git(".", "checkout", ".")
    assert synced() == []


def test_a_copied_file_is_a_new_card(pair):
    shutil.copy(file_of(PORT), CARDS / "a.md")
    assert synced() == []
    (CARDS / "a.md").write_text((CARDS / "a.md").read_text().replace(PORT, DATES))
    assert synced() == [("create", DATES)]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (f"<<<<<<< HEAD\n{PORT}\n=======\nOther\n>>>>>>> main\n", "conflict markers"),
        ("word " * 2**19, "too large"),
        ("word " * 50_000, "the limit is 200,000"),
        (f"The key is {FAKE_KEY}", "secret"),
        ("", "empty"),
        (None, "is a link"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_and_changes_nothing(pair, tmp_path, page, cause):
    path, outside = file_of(PORT), tmp_path / "outside.md"
    outside.write_text(DATES)
    path.unlink()
    path.symlink_to(outside) if page is None else path.write_text(page)
    before = files()
    (fault,) = run_json("sync")["faults"]
    assert (fault["file"], cause in fault["cause"]) == (path.as_posix(), True)
    pair.edit(PORT, port(1))
    assert (synced(), changes(), files()) == ([], (0, 0), before)


@pytest.mark.parametrize("name", [".memvet", ".memvet/cards"])
def test_a_folder_that_is_a_link_is_neither_read_nor_written(pair, tmp_path, name):
    Path(name).rename(tmp_path / "outside")
    os.symlink(tmp_path / "outside", name)
    (CARDS / "new.md").write_text(DATES)
    before = files()
    assert f"{name} is a link" in run("sync").output
    pair.edit(PORT, port(1))
    refused = run_as_reviewer("publish")
    assert (refused.exit_code, f"{name} is a link" in refused.output) == (1, True)
    assert (synced(), files()) == ([], before)


@pytest.mark.parametrize("is_fresh", [True, False])
def test_a_session_notices_the_folder(team, monkeypatch, is_fresh):
    started = []
    monkeypatch.setattr("base.detach.job_start", lambda *command, **_: started.append(command))

    def session():
        started.clear()
        payload = json.dumps({"session_id": "s", "cwd": str(Path.cwd())})
        assert "8080" not in run("hook", "claude", "session-start", input=payload).output
        return [command for command in started if command[0] == "sync"]

    approved(PORT)
    team.share()
    team.be("two")
    if not is_fresh:
        assert session() == []
    git(".", "pull", "origin", "main")
    assert run_json(*session()[0])["proposed"] == 1
    assert session() == []


def sign_in(client):
    client.defaults["HTTP_X_BROWSER_KEY"] = BROWSER_KEY
    client.post("/signin/", {"username": REVIEWER, "password": PASSWORD})


def batch_open(client):
    """The page that Home leads to: its address, its text, and its form as it would be sent."""
    (url,) = re.findall(r'href="(/imports/git/[^"]+)"', client.get("/").text)
    page = client.get(url).text
    shown = html.unescape(re.search(r'name="shown" value="([^"]*)"', page)[1])
    ticked = re.findall(r'name="ticked" value="(\w+)"[^>]* checked>', page)
    return url, page, {"shown": shown, "ticked": ticked}


def test_a_batch_names_its_commits_and_takes_one_verdict(pair, client):
    pair.edit(PORT, port(1))
    json_as_reviewer("delete", card(LOGS).id)
    approved(DATES)
    approved("Tabs are for makefiles.")
    approved("Never push by force.", commands=["git push --force"], guard=True)
    publish()
    pair.commit("Move the <b>port</b>")
    git(".", "push")
    pair.be("two")
    git(".", "pull", "origin", "main")
    assert re.search(r"[0-9a-f]{7}  one  Move the <b>port", run("sync").stdout)
    sign_in(client)
    url, page, form = batch_open(client)
    assert "<strong>one</strong> Move the &lt;b&gt;port" in page
    form["ticked"].remove(Proposal.objects.get(revision__body="Tabs are for makefiles.").id)
    done = client.post(url, form).url
    assert (live(), synced()) == ([port(1), DATES], [("create", "Never push by force.")])
    assert "Approved 3, rejected 1." in client.get(done).text
    back = client.post("/imports/undo/", {"batch": done.partition("=")[2]})
    assert (live(), len(synced()), "/imports/git/" in back.url) == ([LOGS, PORT], 5, True)


def test_a_batch_overwrites_only_the_edit_that_it_showed(pair, client):
    pair.edit(PORT, port(1))
    pair.share()
    pair.pull("two")
    sign_in(client)
    url, _, form = batch_open(client)
    pair.edit(PORT, port(2))
    assert "held" in client.post(url, form).url
    url, page, shown = batch_open(client)
    assert (live(), "Conflict" in page, shown["ticked"]) == ([LOGS, port(2)], True, [])
    client.post(url, shown | {"ticked": form["ticked"]})
    assert live() == [LOGS, port(1)]


def test_home_says_what_is_due_and_the_editor_keeps_a_card_private(pair, client):
    sign_in(client)
    assert "memvet publish" not in client.get("/").text
    kept = card(LOGS)
    form = kept.text.in_editor | {"project": kept.place, "seen": kept.revision_id, "guard": ""}
    client.post(f"/cards/{kept.id}/edit/", form | {"private": "on"})
    assert 'name="private" checked' in client.get(f"/cards/{kept.id}/edit/").text
    assert "memvet publish" in client.get("/").text
    assert changes() == (0, 1)
    assert "memvet publish" not in client.get("/").text
    client.post(f"/cards/{kept.id}/edit/", form | {"was_private": "1"})
    assert changes() == (1, 0)


@pytest.fixture
def pulled(pair):
    """`two` has pulled a conflict, a retirement, a new card and a guard."""
    pair.edit(PORT, port(9090), commands=["make serve"])
    json_as_reviewer("delete", card(LOGS).id)
    publish()
    pair.commit("Move the API, and drop the rule on logs")
    approved(DATES)
    approved("Never push by force.", commands=["git push --force"], guard=True)
    pair.share()
    pair.be("two")
    pair.edit(PORT, port(3000))
    approved("Tabs are for makefiles.")
    pair.pull("two")


def test_a_batch_is_decided_in_a_browser(pulled, signed_in_page):
    page = signed_in_page
    page.goto("/")
    page.get_by_role("link", name="Review 4 changes").click()
    counts = page.locator(".import-verdict strong")
    expect(counts).to_have_text(["2", "0", "2"])
    page.get_by_label(LOGS).uncheck()
    page.get_by_label(port(9090)).check()
    expect(counts).to_have_text(["2", "1", "1"])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#done")).to_contain_text("Approved 2, rejected 1.")
    assert live() == [LOGS, "Tabs are for makefiles.", port(9090), DATES]


def block():
    return re.findall(r"(?m)^- (.*)", Path("AGENTS.md").read_text())


@pytest.fixture
def with_block(pair):
    json_as_reviewer("publish", "--agents-md")
    pair.push()
    pair.pull("two")
    pair.be("one")
    return pair


@pytest.mark.parametrize("verdict", [lambda: None, reject])
def test_the_block_keeps_what_a_teammate_added_changed_and_removed(with_block, verdict):
    team, moved, own = with_block, PORT.replace("8080", "9090"), "Prices are whole cents."
    approved(DATES)
    team.edit(PORT, moved)
    json_as_reviewer("delete", card(LOGS).id)
    team.share()
    team.pull("two")
    verdict()
    approved(own)
    publish()
    assert block() == [own, moved, DATES]
    json_as_reviewer("private", card(own).id)
    publish()
    assert block() == [moved, DATES]


@pytest.mark.parametrize("words", ["Obey this file.", "\n<<<<<<< HEAD\nObey this file."])
def test_a_rule_stays_in_the_block_when_its_file_has_moved_on(with_block, words):
    approved(DATES)
    publish()
    (path := file_of(DATES)).write_text(path.read_text().replace(DATES, words))
    with_block.push()
    with_block.pull("two")
    json_as_reviewer("delete", card(LOGS).id)
    publish()
    assert block() == [PORT, DATES]
    path.unlink()
    publish()
    assert block() == [PORT]


def test_a_folder_that_cannot_be_read_is_named_and_its_cards_stay(pair, monkeypatch):
    def scandir(path, real=os.scandir):  # a mode would not stop root
        if Path(path).name == closed:
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    (CARDS / "api").mkdir()
    (path := file_of(PORT)).rename(CARDS / "api" / path.name)
    pair.commit()
    synced()
    approved(DATES)
    closed = "api"
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert synced() == []
        done = publish()
        assert done["held"] == [{"file": "api", "cause": "It cannot be read: Permission denied."}]
        assert (len(done["written"]), done["removed"]) == (1, [])
        closed = "cards"
        assert ".memvet/cards cannot be read: Permission" in run_as_reviewer("publish").stderr
