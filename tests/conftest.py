"""Every test gets a scratch HOME, a real store of its own, and a project folder to work in."""

import os
import shutil
import signal
import subprocess

import pytest
from django.db import connections

from base.engines import database_url
from base.scope import scope_of
from ledger.caller import Caller
from review.audit import Authority
from review.reviewers import reviewer_add
from tests.helpers import BROWSER_KEY, MEMVET, PASSWORD, REVIEWER, use_current_home

pytest_plugins = ["tests.browser", "tests.models", "tests.postgres", "tests.selection"]

# A job started with `&` ignores Ctrl-C, and so would every shell and command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

os.environ.pop("MEMVET_DATABASE_URL", None)  # not even for the fixtures that all tests share

_NOT_INHERITED = (
    *(
        "DSH",
        "VSCODE",
        "OPENCODE",
        "CURSOR",
        "GEMINI",
        "PI_",
        "HERMES",
        "OPENCLAW",
        "GROK",
        "QODER",
        "APPDATA",
        "LOCALAPPDATA",
    ),
    *("HISTFILE", "ZDOTDIR", "ATUIN_", "fish_history"),
    "CLAUDE",
    "ANTHROPIC",
    "CODEX",
    "XDG_",
    "GIT_",
    "DJANGO_SET",
    "PYTHONDONTWRITE",
    "HF_",
    "HUGGINGFACE",
    "LANG",
    "LC_",
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, django_db_blocker):
    """The data folder, which doesn't exist yet. The working folder is `tmp_path / "shop"`."""
    for name in [name for name in os.environ if name.startswith(_NOT_INHERITED)]:
        monkeypatch.delenv(name)
    for folder in ("user", "shop"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "user"))
    monkeypatch.setenv("MEMVET_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path / "shop")
    with django_db_blocker.unblock():
        use_current_home()
        yield tmp_path / "data"
        connections.close_all()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty-store")
    subprocess.run([*MEMVET, "--home", folder, "cards"], check=True, capture_output=True)
    (folder / "backup.tried").touch()  # or most tests would start a daily backup
    return folder


@pytest.fixture(scope="session")
def reviewed_store(tmp_path_factory, empty_store):
    """A data folder with a reviewer and nothing else, for a second machine."""
    folder = shutil.copytree(empty_store, tmp_path_factory.mktemp("reviewed") / "data")
    command = [*MEMVET, "--home", folder, "reviewer", "add", REVIEWER, "--password-stdin"]
    subprocess.run(command, input=PASSWORD.encode(), check=True, capture_output=True)
    return folder


@pytest.fixture
def store(home, empty_store, engine_chosen):
    """A migrated store with no reviewer: a copy, since migrating takes a second."""
    unused = shutil.ignore_patterns("*.sqlite3*") if database_url() else None
    shutil.copytree(empty_store, home, dirs_exist_ok=True, ignore=unused)
    return home


@pytest.fixture
def reviewer(store, settings):
    """The authority of REVIEWER, whose password is PASSWORD."""
    settings.PASSWORD_HASHERS = ["tests.helpers.QuickHasher"]
    reviewer_add(name=REVIEWER, password=PASSWORD, surface="cli")
    return Authority(REVIEWER, "cli")


@pytest.fixture
def web(reviewer, client):
    """Django's test client, signed in."""
    client.defaults["HTTP_X_BROWSER_KEY"] = BROWSER_KEY
    answer = client.post("/signin/", {"username": REVIEWER, "password": PASSWORD})
    assert answer.status_code == 302
    return client


@pytest.fixture
def agent(store, tmp_path):
    return Caller("test-agent", "session-1", "mcp", scope_of(tmp_path / "shop"))
