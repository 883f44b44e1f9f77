"""A laptop's replica, fed by the real view. Both machines are in this process."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from base.database import database
from base.engines import database_url
from base.engines.sqlite import database_elsewhere
from base.scope import Scope, scope_of
from hosts.clients.payload import Payload
from hosts.hooks import screen
from hosts.hooks.session_scope import session_scope
from ledger.caller import Caller
from memory.models import Card
from memory.transactions import raw_connection
from recall.feedback import feedback_give
from recall.moment import Moment
from recall.source import Question
from remote import feed, schedule, wire
from remote.choice import source_choose
from remote.replica import replica_open
from remote.source import replica_tend
from review.models import AgentToken
from review.projects import project_merge
from review.tokens import token_add, token_revoke
from review.triggers import triggers_drop, triggers_install
from review.verdicts import proposals_approve
from tests.helpers import PASSWORD, approved, git, propose, run, run_as_reviewer, spawn
from tests.remote import laptop_enter

URL = "http://localhost"
API, WEB = "example.com/shop/api", "example.com/shop/web"


class Machine:
    """The laptop. `answer` stands in for the server's, and `jobs` are those it would start."""

    def __init__(self, home, server_home):
        self.home, self.server_home, self.answer, self.jobs = home, server_home, None, []
        self.database_url = database_url()

    def post(self, _seconds, _link, headers, body, *, path="mcp"):
        if self.answer:
            return self.answer
        with self._at(self.server_home), database_elsewhere(self.server_home):
            response = Client(enforce_csrf_checks=True, SERVER_NAME="localhost").post(
                f"/{path}", body, "application/json", headers=headers
            )
        return response.status_code, response.content

    @contextmanager
    def _at(self, home):
        with pytest.MonkeyPatch.context() as patch:
            laptop_enter(patch, home)
            if home == self.server_home:
                patch.setenv("MEMVET_DATABASE_URL", self.database_url)
            yield

    def here(self):
        return self._at(self.home)

    def __call__(self, *args):
        with self.here():
            return run(*args)

    def json(self, *args):
        result = self(*args, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def token_set(self, token):
        (self.home / "server.json").write_text(json.dumps({"url": URL, "token": token}))

    def sync(self):
        return self.json("sync")["replica"]

    def found(self, query, *options):
        return [hit["id"] for hit in self.json("recall", query, *options)]

    def files_with(self, word):
        files = (path for path in self.home.rglob("*") if path.is_file())
        return [path.name for path in files if word.encode() in path.read_bytes().lower()]


@pytest.fixture(scope="session")
def client_store(tmp_path_factory, reviewed_store):
    """A data folder as 0.2.0 left one in client mode: a server is chosen, and nothing copied."""
    folder = shutil.copytree(reviewed_store, tmp_path_factory.mktemp("client") / "data")
    spawn("--home", folder, "propose", "Local prices are in euros", "--global", "--core")
    spawn("--home", folder, "approve", "--all", "--flagged-too", "--password-stdin", input=PASSWORD)
    with closing(sqlite3.connect(folder / "memvet.sqlite3")) as db, db:
        assert db.execute("SELECT state FROM memory_card").fetchall() == [("live",)]
        db.execute(
            "INSERT INTO audit_log (seq, time, actor, surface, action, card, proposal, reason,"
            " batch, digest, state, core, scope, prev_hash, hash) SELECT seq + 1, time, actor,"
            " surface, 'setting', '', '', ?, '', '', '', 0, 'server', hash, '' FROM audit_log"
            " ORDER BY seq DESC LIMIT 1",
            [URL],
        )
    return folder


@pytest.fixture
def machine(tmp_path, home, client_store, token, monkeypatch):
    made = Machine(shutil.copytree(client_store, tmp_path / "laptop"), home)
    made.token_set(token)
    monkeypatch.setattr(wire, "_post_within", made.post)
    monkeypatch.setattr("base.detach.memvet_detached", lambda *args: made.jobs.append(args))
    return made


def agent(session="s1"):
    return Caller("claude-code", session, "hook", scope_of(Path.cwd()))


def in_project(key):
    return Caller("test-agent", "session-1", "mcp", Scope((key,)))


def reviewer_runs(*args):
    result = run_as_reviewer(*args)
    assert result.exit_code == 0, result.output


def edited(card, body, reviewer):
    assert not proposals_approve([propose(body, replaces=card).id], by=reviewer).refused


def test_every_route_gives_what_the_server_itself_would(machine):
    approved("Prices are whole cents", core=True)
    approved("Use pnpm here", commands=["npm install"], guard=True)
    card = approved("Migrations need a backup first", paths=["db/**"], until="2999-01-01")
    propose("Unreviewed zebra")
    for args in (
        ["context"],
        ["recall", "migrations backup"],
        ["read", card, "--json"],
        ["try", "--command", "npm install x"],
        ["try", "--path", "db/1.sql"],
    ):
        assert machine(*args).stdout == run(*args).stdout != ""
    assert "1 proposal waiting" in machine("context").stdout
    assert machine.files_with("zebra") == []


def test_offline_everything_goes_on_and_says_how_old_the_cards_are(machine):
    card = approved("Prices are whole cents", core=True)
    approved("Use pnpm here", commands=["npm install"], guard=True)
    approved("Migrations need a backup first", commands=["make migrate"])
    assert "last checked" not in machine("context").stdout
    machine.answer = 502, b"Bad Gateway"
    texts = [machine(*args).stdout for args in (["context"], ["recall", "prices"], ["read", card])]
    assert all("whole cents" in text for text in texts)
    with machine.here():
        assert screen.may_match(b'{"command": "npm install"}', screen._guarded_cues())
        here, source = str(Path.cwd()), source_choose()
        texts.append(source.refusal(Moment(here, command="npm install"), agent()))
        texts.append(source.reminders(Moment(here, command="make migrate"), agent()))
    assert "Use pnpm" in texts[-2]
    assert "need a backup" in texts[-1]
    assert all("last checked with the server under a minute ago" in text for text in texts)
    machine.answer = None
    assert "last checked" not in machine("context").stdout


def test_the_laptops_own_cards_are_never_served(machine):
    machine.answer = 502, b""
    for _ in range(2):
        for args in (["context"], ["recall", "prices"], ["try", "--prompt", "local prices euros"]):
            assert "Local prices" not in machine(*args).output
        machine.answer = None


def test_cards_approved_out_of_order_are_all_found(machine, reviewer):
    early = propose("Zebras are striped")
    late = approved("Prices are whole cents")
    assert machine.found("prices") == [late]
    proposals_approve([early.id], by=reviewer)
    assert machine.found("zebras") == [early.card_id]
    sent = [json.loads(path.read_text()) for path in sorted(machine.home.glob("outbox/ledger/*/*"))]
    assert sent[-1]["cards"][0][:2] == [early.card_id, early.revision_id]


def test_an_edit_a_deletion_and_its_undoing_arrive(machine, reviewer):
    card = approved("Our data is in Postgres")
    machine.sync()
    edited(card, "Our data is in MySQL", reviewer)
    assert (machine.found("postgres"), machine.found("mysql")) == ([], [card])
    reviewer_runs("delete", card)
    assert machine.sync() == {"cards": 0, "updated": 0, "removed": 1, "unverified": 0}
    assert machine("read", card).exit_code == 1
    reviewer_runs("undo")
    assert machine.found("mysql") == [card]


def test_a_card_ends_on_its_day_without_the_server(machine, monkeypatch):
    card = approved("The freeze is on", until="2999-01-01")
    assert machine.found("freeze") == [card]
    machine.answer = 502, b""
    monkeypatch.setattr("memory.live.today", lambda: "2999-01-02")
    assert machine.found("freeze") == []


@pytest.mark.parametrize("before", ["nothing", "edit", "delete"])
def test_no_byte_of_an_erased_card_stays(machine, reviewer, before):
    kept = approved("Prices are whole cents")
    card = approved("Quokkazz runs the deploys", tags=["quokkazz"], commands=["quokkazz go"])
    assert "Quokkazz" in machine("context").stdout
    with machine.here():
        assert source_choose().reminders(Moment(".", command="quokkazz go"), agent())
    assert machine.found("deploys") == [card]
    assert {"memvet.sqlite3", "words.sqlite3"} <= {*machine.files_with("quokkazz")}
    if before == "edit":
        edited(card, "Someone runs the deploys", reviewer)
    elif before == "delete":
        reviewer_runs("delete", card)
    machine.sync()
    reviewer_runs("erase", card)
    assert machine.found("deploys") == []
    assert ("server", "refresh") in machine.jobs
    machine.answer = 502, b""
    machine("server", "refresh")
    assert machine.files_with("quokkazz") == []
    assert machine.found("prices") == [kept]


def test_a_revoked_token_empties_it_and_a_proxys_refusal_does_not(machine, reviewer):
    card = approved("Quokkazz runs the deploys")
    machine.sync()
    machine.answer = 401, b'{"error": "Sign in to the proxy."}'
    assert machine.found("deploys") == [card]
    machine.answer = None
    token_revoke("laptop", by=reviewer)
    assert "does not accept this token" in machine("sync").output
    assert machine.files_with("quokkazz") == []
    assert "does not accept this token" in machine("recall", "deploys").output
    machine.token_set(token_add("laptop", by=reviewer, read_only=True))
    assert machine.found("deploys") == [card]


def test_leaving_empties_it(machine):
    approved("Quokkazz runs the deploys", core=True)
    assert "Quokkazz" in machine("context").stdout
    with machine.here():
        left = spawn("server", "leave", "--password-stdin", input=PASSWORD)
    assert left.returncode == 0, left.stderr
    assert machine.files_with("quokkazz") == []
    assert "Local prices" in machine("context").stdout


def test_a_token_gets_its_own_projects_and_follows_moves_and_changes(machine, reviewer):
    ours = approved("Deploys go by train", caller=in_project(API))
    theirs = approved("Deploys need quokkazz", caller=in_project(WEB))
    machine.token_set(token_add("api", by=reviewer, projects=[API]))
    assert machine.found("deploys", "--all-projects") == [ours]
    approved("More of the web's", caller=in_project(WEB))
    reviewer_runs("delete", approved("Less of the web's", caller=in_project(WEB)))
    machine.sync()
    assert machine.files_with("quokkazz") == machine.files_with(WEB) == []
    reviewer_runs("move", ours, "--to", WEB)
    assert machine.found("deploys", "--all-projects") == []
    AgentToken.objects.filter(name="api").update(projects=[WEB])
    assert {*machine.found("deploys", "--all-projects")} == {ours, theirs}
    machine.token_set(token_add("none", by=reviewer, projects=["example.com/other/one"]))
    assert machine.sync()["cards"] == 0
    assert machine.files_with("quokkazz") == []


def test_a_merge_on_the_server_brings_the_other_names_cards(machine, reviewer):
    git(Path.cwd(), "init", "-q")
    git(Path.cwd(), "remote", "add", "origin", f"https://{API}.git")
    cards = {approved(f"Deploys of {key[-3:]}", caller=in_project(key)) for key in (API, WEB)}
    machine.token_set(token_add("api", by=reviewer, projects=[API]))
    assert len(machine.found("deploys")) == 1
    project_merge(Scope((API,)), into=Scope((WEB,)), by=reviewer)
    assert {*machine.found("deploys")} == cards


@pytest.mark.sqlite
@pytest.mark.parametrize("since", [0, 3])
def test_a_server_restored_from_a_backup_is_noticed(machine, since):
    cards = {approved("Deploys go by train")}
    with closing(sqlite3.connect(":memory:")) as backup:
        raw_connection().backup(backup)
        approved("Deploys need quokkazz")
        assert machine.sync()["cards"] == 2
        backup.backup(raw_connection())
    cards |= {approved(f"Deploys have {'steps ' * n}number {n}") for n in range(since)}
    machine.sync()
    assert {*machine.found("deploys")} == cards
    assert machine.files_with("quokkazz") == []


def test_words_that_do_not_hash_to_their_digest_are_not_served(machine, monkeypatch):
    card = approved("Prices are whole cents")
    triggers_drop(raw_connection())
    raw_connection().execute("UPDATE memory_revision SET body = 'Prices are quokkazz'")
    triggers_install(raw_connection())
    monkeypatch.setattr(Card, "is_intact", True)
    assert "don't hash to what was approved: 1" in machine("sync").stdout
    assert machine("read", card).exit_code == 1
    assert machine.files_with("quokkazz") == []


def test_a_stale_mark_goes_by_the_laptops_files_and_a_confirmation_arrives(machine):
    (file := Path("prices.py")).write_text("UNIT = 'cent'\n")
    card = approved("Prices are whole cents", files=["prices.py"])
    file.write_text("UNIT = 'euro'\n")
    assert machine.json("read", card)["stale"]
    reviewer_runs("stale", "confirm", card)
    assert not machine.json("read", card)["stale"]
    assert machine.files_with("unit =") == []


def test_votes_arrive_though_no_audit_row_tells_of_them(machine):
    card = approved("Prices are whole cents")
    machine.sync()
    feedback_give(card, useful=False, caller=agent())
    assert machine.sync()["updated"] == 1
    with machine.here(), source_choose().opened(agent()):
        assert database().execute("SELECT * FROM ledger_feedback").fetchall() == [(card, 0)]


def test_a_check_that_finds_nothing_costs_one_query(machine):
    approved("Prices are whole cents")
    machine.sync()
    with CaptureQueriesContext(connection) as queries:
        assert machine.sync()["updated"] == 0
    assert len(queries) == 1


def test_many_cards_come_in_pages_and_no_agent_waits_for_them(machine, monkeypatch):
    monkeypatch.setattr(feed, "PAGE_CARDS", 2)
    cards = {approved(f"Deploys need {word}") for word in ("a train", "tea", "luck", "two eyes")}
    assert "being fetched" in machine("recall", "deploys").output
    assert machine.jobs == [("server", "refresh")]
    assert machine("server", "refresh").exit_code == 0
    assert {*machine.found("deploys")} == cards


def test_a_hook_starts_a_check_that_is_due_and_an_idle_session_makes_it(machine):
    machine.sync()
    approved("Use pnpm here", commands=["npm install"], guard=True)
    install = Moment(str(Path.cwd()), command="npm install")
    with machine.here():
        assert not source_choose().reminders(install, agent())
        assert ("server", "refresh") not in machine.jobs
        os.utime(schedule._attempt_path(), (0, 0))
        assert not source_choose().reminders(install, agent())
        assert machine.jobs.count(("server", "refresh")) == 1
        os.utime(schedule._attempt_path(), (0, 0))
        replica_tend()
        assert "Use pnpm" in source_choose().refusal(install, agent())


def test_no_prompt_or_query_is_kept(machine):
    card = approved("Prices are whole cents")
    assert machine.found("prices in whole cents, quokkazz") == [card]
    assert machine.files_with("quokkazz") == []


def test_a_session_keeps_the_project_that_it_began_in(machine, tmp_path):
    approved("Prices are whole cents", core=True)
    with machine.here():
        assert source_choose().start_block(began := agent())
        elsewhere = Payload("s1", str(tmp_path / "user"), "", "", "", "", {})
        assert session_scope(elsewhere, is_new=False) == began.scope


def test_a_server_without_a_feed_is_named_as_the_cause(machine):
    machine.answer = 404, b"<h1>Not Found</h1>"
    for command in ("sync", "context"):
        assert "has no feed of cards; upgrade" in machine(command).output


@pytest.mark.parametrize("result", [{"cursor": 1, "cards": 3}, {"cursor": 1, "cards": [{}]}, 7])
def test_an_answer_of_another_shape_changes_nothing(machine, result):
    card = approved("Prices are whole cents")
    machine.sync()
    machine.answer = 200, json.dumps({"result": result}).encode()
    assert "not a memvet server" in machine("sync").output
    assert machine.found("prices") == [card]


def test_a_damaged_replica_is_fetched_anew(machine):
    card = approved("Prices are whole cents")
    machine.sync()
    (machine.home / "replica/memvet.sqlite3").write_bytes(b"junk" * 1000)
    assert machine.found("prices") == [card]


def test_another_servers_replica_is_not_served(machine):
    approved("Quokkazz runs the deploys")
    machine.sync()
    with machine.here(), replica_open("https://other.example") as db:
        assert db.execute("SELECT * FROM memory_card").fetchall() == []
    assert machine.files_with("quokkazz") == []


def test_an_upgrade_keeps_the_cards_while_the_server_is_away(machine):
    card = approved("Prices are whole cents")
    machine.sync()
    with closing(sqlite3.connect(machine.home / "replica/memvet.sqlite3")) as db:
        db.executescript("ALTER TABLE memory_revision DROP COLUMN errors; PRAGMA user_version = 1")
    machine.answer = 502, b""
    assert machine.found("prices") == [card]


def test_reindex_tends_the_replicas_index(machine):
    approved("Prices are whole cents")
    approved("Deploys go by train")
    machine.sync()
    assert machine.json("reindex", "--rebuild")["indexed"] == 2


@pytest.mark.parametrize("body", [b"", b"[]", b'{"after": 3}', b'{"after": "\\u0000"}'])
def test_the_feed_refuses_a_request_that_it_cannot_read(machine, token, body):
    assert machine.post(1, None, {"Authorization": f"Bearer {token}"}, body, path="feed")[0] == 400
    assert machine.post(1, None, {}, body, path="feed")[0] == 401


def test_a_burst_of_recalls_starts_one_flush_and_the_next_burst_another(machine):
    approved("Migrations need a backup first")
    for flushes in (1, 2):
        with machine.here():
            for _ in range(3):
                source_choose().recall(Question("migrations"), agent())
        assert machine.jobs.count(("server", "flush")) == flushes
        machine("server", "flush")
