"""What one process does with PostgreSQL: its address, its pool, its jobs and its recall."""

import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import anyio
import pytest
from django.db import connection
from django.test import Client as Browser
from mcp import Client

from base.config import setting, settings_store
from base.database import database, engine
from base.engines import database_url
from benchmarks.corpus import Corpus
from mcp_server.server import server_build
from mcp_server.visit import Visit
from memory.search import cards_search
from memvet.housekeeping import job_run
from review.audit import Authority, writing
from review.bin import bin_expire
from review.cards import card_delete
from review.store import store_open
from review.tokens import token_add, token_authenticate
from tests.helpers import PASSWORD, REVIEWER, approved, propose, run, spawn, use_current_home
from tests.postgres import database_used

SECRET = "quokkazz"


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://memvet:{secret}@127.0.0.1:{port}/memvet", "Connection refused"),
        ("postgresql://memvet:{secret}@x@127.0.0.1:{port}/memvet", "must look like"),
        ("postgresql://127.0.0.1:{port}/{secret}@127.0.0.1:{port}/memvet", "must look like"),
        ("postgresql://memvet:{secret}@127.0.0.1:{port}/memvet?schema=public", "a parameter"),
        ("postgresql://memvet:{secret}@127.0.0.1:{port}/memvet?connect_timeout=5s", "a parameter"),
        ("mysql://memvet:{secret}@127.0.0.1:{port}/memvet", "must look like"),
    ],
)
def test_an_address_that_cannot_work_gets_one_sentence(monkeypatch, closed_port, url, cause):
    pytest.importorskip("psycopg")
    monkeypatch.setenv("MEMVET_DATABASE_URL", url.format(secret=SECRET, port=closed_port))
    for command in (["serve", "--port", 0], ["recall", "prices"]):
        done = spawn(*command)
        assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True)
        assert SECRET not in done.stderr + done.stdout


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://{login}@{server}?dbname={name}",
        "postgresql://{login}@127.0.0.1:{closed},{server}/{name}?target_session_attrs=read-write",
        "postgresql://{login}@{server}/{name}?application_name=a+b%26c#d",
    ],
)
def test_the_address_is_read_as_libpq_reads_it(on_postgres, store, monkeypatch, closed_port, url):
    from psycopg.conninfo import conninfo_to_dict

    given = urlsplit(database_url())
    login, _, server = given.netloc.rpartition("@")
    url = url.format(login=login, server=server, name=given.path[1:], closed=closed_port)
    with database_used(url, monkeypatch):
        assert propose("Use uv").status == "pending"
        assert shown("application_name") == {conninfo_to_dict(url).get("application_name", "")}


def shown(name):
    """A setting's values on Django's connection and on our own."""
    with connection.cursor() as cursor:
        return {db.execute(f"SHOW {name}").fetchone()[0] for db in (cursor, database())}


def test_the_only_startup_options_are_the_users(on_postgres, store, monkeypatch):
    """PgBouncer refuses any, and ours would replace those of the environment."""
    monkeypatch.setenv("PGOPTIONS", "-c lock_timeout=7s")
    with database_used(database_url(), monkeypatch):
        engine().close()
        assert (shown("lock_timeout"), shown("jit")) == ({"7s"}, {"off"})
        sent = database().execute("SELECT name FROM pg_settings WHERE source = 'client'")
        assert {name for (name,) in sent} <= {"lock_timeout", "client_encoding", "application_name"}


def test_times_and_numbers_are_read_whole_whatever_the_defaults(on_postgres, store, monkeypatch):
    default_set("extra_float_digits = 0")
    monkeypatch.setenv("PGDATESTYLE", "German")
    row = database().execute("SELECT '2026-03-01 12:00Z'::timestamptz, 0.1::float + 0.2").fetchone()
    assert row == ("2026-03-01 12:00:00", 0.1 + 0.2)


def default_set(assignment):
    database().execute(f"ALTER DATABASE {urlsplit(database_url()).path[1:]} SET {assignment}")
    engine().close()
    connection.close()
    connection.close_pool()


def lock_awaited(by):
    """Return once that future waits for an advisory lock."""
    waiting = (
        "SELECT 1 FROM pg_stat_activity"
        " WHERE datname = current_database() AND wait_event = 'advisory'"
    )
    while not database().execute(waiting).fetchall():
        assert not by.done()


def test_verdicts_take_turns_on_a_server_with_stricter_isolation(on_postgres, reviewer):
    first, second = approved("Use uv"), approved("Deploy on Mondays")
    default_set("default_transaction_isolation = 'repeatable read'")

    def delete():
        with closing(connection):
            card_delete(second, by=reviewer)

    with ThreadPoolExecutor(1) as elsewhere:
        with writing():
            lock_awaited(by=(deleting := elsewhere.submit(delete)))
            card_delete(first, by=reviewer)
        deleting.result()
    assert run("audit", "verify").exit_code == 0


def test_without_the_driver_commands_say_so_and_hooks_pass(home, tmp_path, monkeypatch):
    (tmp_path / "psycopg.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("MEMVET_DATABASE_URL", f"postgresql://memvet:{SECRET}@127.0.0.1/memvet")
    assert "driver is not installed" in spawn("cards").stderr
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "prompt": "hello"}
    for event in ("session-start", "before-tool"):
        done = spawn("hook", "claude", event, input=json.dumps({"session_id": "s", **call}))
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    log = (home / "hook-errors.log").read_text()
    assert ("driver is not installed" in log, SECRET in log) == (True, False)
    assert spawn("run", "--", sys.executable, "-c", "print(6 * 7)").stdout.strip() == "42"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_git_is_not_given_the_address_but_the_users_own_command_is(
    on_postgres, store, tmp_path, monkeypatch
):
    (tmp_path / "shop/.git").mkdir()
    (tmp_path / "shop/.git/HEAD").write_text("ref: refs/heads/main\n")
    (tmp_path / "shop/AGENTS.md").write_text("- Use uv.\n")
    (git := tmp_path / "user/git").write_text(f"#!/bin/sh\nenv >> '{tmp_path}/seen'\nexit 1\n")
    git.chmod(0o700)
    monkeypatch.setenv("PATH", f"{git.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("MEMVET_TEST_POSTGRES")
    spawn("import", "--rules")
    seen = (tmp_path / "seen").read_text()
    assert ("MEMVET_HOME" in seen, urlsplit(database_url()).password in seen) == (True, False)
    assert database_url() in spawn("run", "--", "env").stdout


def test_settings_are_the_stores_and_not_a_nodes(on_postgres, store, tmp_path, monkeypatch):
    settings_store({"recall_limit": 9})
    (tmp_path / "config.json").write_text('{"recall_limit": 2}')
    monkeypatch.setenv("MEMVET_HOME", str(tmp_path))
    assert setting("recall_limit") == 9


def test_a_job_is_passed_over_while_another_node_runs_it(on_postgres, store):
    turn = engine().turn
    with turn("bin_expire", 0):
        assert job_run(bin_expire) == "elsewhere"
    with turn("bin_expire", -1):
        pass
    assert job_run(bin_expire) == "done"


def test_a_password_waits_for_another_nodes_guess(on_postgres, reviewer):
    fields = {"username": REVIEWER, "password": PASSWORD}

    def sign_in():
        with closing(connection):
            return Browser().post("/signin/", fields).status_code

    with ThreadPoolExecutor(1) as elsewhere:
        with engine().turn("password", 0):
            answer = elsewhere.submit(sign_in)
            lock_awaited(by=answer)
        assert answer.result() == 302


def test_a_tool_call_gives_its_connection_back(on_postgres, reviewer, monkeypatch):
    visit = Visit(token_authenticate(token_add("laptop", by=reviewer)), [], {}, version="0")
    run("cards")  # starts Django, as a server has
    connection.close()
    pool, taken, returned = connection.pool, [], []
    take, give = pool.getconn, pool.putconn
    monkeypatch.setattr(pool, "getconn", lambda: taken.append(take()) or taken[-1])
    monkeypatch.setattr(pool, "putconn", lambda used: returned.append(used) or give(used))

    async def talk():
        async with Client(server_build(visit)) as client:
            assert not (await client.call_tool("memory_propose", {"body": "Use uv"})).is_error

    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(anyio.run, talk).result()
    assert len(taken) > 0
    assert sorted(map(id, taken)) == sorted(map(id, returned))


def recalled():
    corpus, by = Corpus(), Authority(REVIEWER, "cli")
    bodies = [card.body for card in corpus.cards(40)]
    kinds = ("knowledge", "decision")
    cards = [
        approved(body, kind=kinds[n % 2], tags=[f"t{n % 3}"]) for n, body in enumerate(bodies[:30])
    ]
    for body in bodies[30:]:
        propose(body)
    card_delete(cards[0], by=by)
    queries = [*(query.text for query in corpus.queries(15, among=30)), bodies[0], bodies[35]]
    return [
        [(hit.card.text.body, hit.match) for hit in cards_search(q, scope=None, limit=5, **f).hits]
        for q in queries
        for f in ({}, {"kind": "decision"}, {"tags": ["t1"]})
    ]


@pytest.mark.parametrize("model", ["none", "english"])
def test_recall_is_the_same_on_both_engines(
    on_postgres, store, tmp_path, monkeypatch, request, model
):
    if model != "none":
        request.getfixturevalue(model)
    there = recalled()
    with monkeypatch.context() as patch:
        patch.delenv("MEMVET_DATABASE_URL")
        patch.setenv("MEMVET_HOME", str(tmp_path / "other"))
        use_current_home()
        store_open()
        assert connection.vendor == "sqlite"
        here = recalled()
    assert sum(map(len, there)) > 50
    assert here == there
