"""A command's cue goes by what the shell would run."""

import math
import shlex
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.shell.matching import command_runs

RUNS = [
    *("cd web && {}", "sudo -u me {}", "env -i A=1 {}", "timeout -s KILL 5 {}", "CI=1 {}"),
    *("( {} )", "echo $( {} )", "{{ {}; }}", "if {}; then :; fi", "true || {} 2>&1 | tail"),
]
MENTIONS = ["echo {}", "git commit -m {}", "cat <<'END'\n{}\nEND", "ls # {}"]


@given(
    st.lists(st.sampled_from(RUNS), max_size=1),
    st.lists(st.sampled_from(RUNS[5:9]), max_size=2),
    st.booleans(),
)
def test_a_command_is_found_however_it_is_wrapped_and_never_where_it_is_quoted(
    inner, outer, in_bash
):
    line = "/usr/bin/npm --prefix web install -D left-pad"
    for form in [*inner, *outer]:
        line = form.format(line)
    line = f"bash -lc {shlex.quote(line)}" if in_bash else line
    assert command_runs(line, "npm install")
    assert not any(command_runs(form.format(shlex.quote(line)), "npm install") for form in MENTIONS)


@pytest.mark.parametrize(
    ("cue", "line", "runs"),
    [
        ("npm install", "pnpm install", False),
        ("npm install", "npm run install", False),
        ("npm install", "command -v npm install", False),
        ("npm install", 'npm >log "install"', True),
        ("npm install", "cd web && ls | npm 2>&1 install", True),
        ("npm install", "npm ci && echo >log install", False),
        ("npm install", "ls\n\\npm install", True),
        ("npm install", "cd web && sudo bash -euo pipefail <<'E' >log\nnpm install\nE", True),
        ("npm install", "sh -s -- web <<-E\n\tnpm install $1\n\tE", True),
        ("npm install", "bash <<< 'npm install'", True),
        ("npm install", "bash -o errexit -c 'npm install'", True),
        ("npm install", "bash ask.sh <<E\nnpm install\nE", False),
        ("npm install", "bash <<E ask.sh\nnpm install\nE", False),
        ("npm install", "bash -c cat <<< 'npm install'", False),
        ("npm install", "bash -n <<E\nnpm install\nE", False),
        ("npm install", "xargs bash <<< 'npm install'", False),
        ("npm install", "bash ask.sh -c 'npm install'", False),
        ("npm install", "cat <<E > a; ls; npm install\nhi\nE", True),
        ("npm install", "cat > 'a;b' <<'E'; npm install\nhi\nE\nls", True),
        ("npm install", "cat <<E > a; cat <<F > b\nhi\nE\nnpm install\nF", False),
        ("npm install", "cat <<E > a\ncat <<E; npm install\nE", False),
        ("npm install", "cat <<E # or; npm install\nhi\nE", False),
        ("npm install", "git commit -m 'Read cat <<E; npm install'", False),
        ("npm install", "npm.cmd install", True),
        ("npm.cmd install", "npm install", True),
        ("npm install", "cmd.exe /d /C npm install", True),
        ("npm install", 'pwsh -NoProfile -Command "cd web; npm install"', True),
        ("npm install", "pwsh -File check.ps1 npm install", False),
        ("npm install", "cd web; if ($?) { npm install }", True),
        ("npm install", "cd web; if ($?) { npm ci }; if ($?) { npm install; ls }", True),
        ("npm install", "echo 'cd web; if ($?) { npm install }'", False),
        ("git push --force", "git -C api push origin --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push", "git stash push", False),
        ("git push", "git commit -m push", False),
        ("rm -rf", "rm -f -r build", True),
        ("rm -rf", "rm -f build", False),
        ("deploy --env prod", "./deploy --env=prod", True),
        ("pytest", "uv run pytest", False),
    ],
)
def test_the_cues_words_are_among_the_programs_arguments(cue, line, runs):
    assert command_runs(line, cue) == runs


def test_a_runner_is_looked_through_only_if_asked():
    assert command_runs("uv run --frozen pytest -x", "pytest", through_runners=True)


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr("base.shell.parsing._MOST_SECONDS", math.inf)


@pytest.mark.parametrize("pipe", ["|", " |& "])
def test_a_long_pipeline_that_ends_in_an_error_needs_little_memory(unhurried, pipe):
    tracemalloc.start()
    try:
        command_runs(f"a{pipe}" * 4000 + "(", "npm install")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 30 * 2**20  # uncut, it needs over 200 MB


@pytest.mark.parametrize("link", ["|", " && ", " || "])
def test_the_last_command_of_a_long_chain_has_its_redirections(unhurried, link):
    assert command_runs(f"a{link}" * 1500 + "bash >log <<E\nnpm install\nE", "npm install")
