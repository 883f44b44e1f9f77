"""From a finished session to the queue: once, whatever goes wrong on the way."""

import json
import os
import select
import subprocess
import threading
import time
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest

from base.scope import scope_of
from capture.distilling import submit_to
from capture.jobs import jobs_retry
from capture.models import Job
from capture.tickets import IDLE_SECONDS, Ticket, is_work_due, ticket_leave
from capture.worker import MAX_ATTEMPTS, run_due_jobs, worker_turn
from history.index.update import index_discard
from ledger.caller import Caller
from ledger.models import ModelCall
from recall.local import LOCAL_SOURCE
from remote.link import link_path
from review.models import Proposal
from tests.capture.mock_endpoint import Raw, Stall, finding, mock_endpoint, reply
from tests.helpers import (
    FAKE_KEY,
    MEMVET,
    approved,
    distilled,
    propose,
    run,
    run_as_reviewer,
    run_json,
    settings_set,
    spawn,
    stored_bytes,
    use_current_home,
)
from tests.history.helpers import START, claude_write, lines_write

RULE = "Never edit files under vendor/ by hand."
OTHER = "Always run the linter before committing."
DONE = ("assistant", "Done.")
LATER = START + timedelta(hours=1)


def queued():
    return [item["body"] for item in run_json("queue")]


def hook(event, **payload):
    result = spawn("hook", "claude", event, input=json.dumps({"cwd": os.getcwd(), **payload}))
    assert (result.returncode, result.stderr) == (0, "")


def test_a_rule_is_proposed_with_its_quote_speaker_and_ref(store):
    claude_write("s1", [("user", f"Fix the cart. {RULE}"), DONE])

    assert run_json("distill")["proposed"] == 1

    [item] = run_json("queue")
    assert (item["body"], item["speaker"], item["flags"]) == (RULE, "user", [])
    assert item["quote"] in run_json("show", item["ref"])[0]["text"]
    assert run_json("cards") == []


@pytest.mark.parametrize(
    ("session", "quote", "turn", "left"),
    [
        ("s1", "", 0, [OTHER]),
        ("s1", "", 1, [RULE]),
        ("0123456789abcdef", "", 0, [OTHER]),  # a client that doesn't name its session
        ("s1", "Fix the cart", 2, [OTHER]),  # later, and by other words of that turn
        ("s1", "", 2, [OTHER, RULE]),
        ("s2", "", 0, [OTHER, RULE]),
    ],
)
def test_a_turn_that_the_agent_proposed_from_gives_no_twin(store, session, quote, turn, left):
    starts = [START + timedelta(minutes=minutes) for minutes in range(3)]
    for start, text in zip(starts, [f"Fix the cart. {RULE}", OTHER, "Go on."], strict=True):
        claude_write("s1", [("user", text), DONE], start=start, mode="a")
    caller = Caller("claude-code", session, "mcp", scope_of(Path.cwd()))
    own = propose("Third-party code is generated.", quote=quote, caller=caller)
    Proposal.objects.filter(id=own.id).update(created_at=starts[turn] + timedelta(seconds=0.5))

    run_json("distill")

    assert sorted(queued()) == [*left, "Third-party code is generated."]


def test_a_one_off_request_gives_nothing(store):
    claude_write("s1", [("user", "Don't run the slow tests this time"), DONE])

    assert run_json("distill") == {"proposed": 0, "sessions": 1, "unfinished": 0}


def test_only_this_projects_sessions_unless_one_is_named(store, tmp_path):
    claude_write("abc-1", [("user", RULE)], folder=tmp_path / "blog")
    claude_write("abc-2", [("user", OTHER)], folder=tmp_path / "blog")

    assert run_json("distill")["sessions"] == 0
    assert "Several sessions" in run("distill", "abc").stderr
    for name in ("nothing", "", "claude/"):
        assert run("distill", name).exit_code == 1
    assert run("distill", "abc-1", "--jobs").exit_code == 2
    assert run_json("distill", "abc-1")["proposed"] == 1
    assert "1 proposal. `memvet queue --all-projects`" in run("distill", "claude/abc-2").stdout
    assert "That session" in run("distill", "abc-2").stdout
    assert {Path(item["project"]).name for item in run_json("queue", "--all-projects")} == {"blog"}


def test_a_rejected_rule_stays_away(reviewer):
    claude_write("s1", [("user", RULE), DONE])
    run_json("distill")
    run_as_reviewer("reject", run_json("queue")[0]["id"])
    Job.objects.all().delete()
    claude_write("s2", [("user", RULE), DONE], start=LATER)

    assert run_json("distill") == {"proposed": 0, "sessions": 2, "unfinished": 0}
    assert queued() == []


def test_recalled_text_fed_back_twenty_times_proposes_nothing(reviewer):
    approved(f"{RULE} {OTHER}", title="House rules")
    approved("Always use tabs in Makefiles.", core=True)

    for round_ in range(20):
        recalled = run("recall", "vendor linter").stdout
        assert RULE in recalled
        said = [recalled, run("context").stdout, f"{RULE} {OTHER}", OTHER][round_ % 4]
        claude_write(f"s{round_}", [("user", said), ("assistant", said), DONE])
        assert run_json("distill") == {"proposed": 0, "sessions": 1, "unfinished": 0}


def test_the_opposite_of_a_live_card_is_no_echo(reviewer):
    approved("Almost never use rebase on shared branches.")
    claude_write("s1", [("user", "Never use rebase on shared branches.")])

    assert run_json("distill")["proposed"] == 1


def test_turns_are_sent_once_when_a_session_grows_or_is_forked(store):
    path = claude_write("s1", [("user", RULE), DONE])
    with mock_endpoint() as model:
        run_json("distill")
        run_json("distill")
        fork = {"sessionId": "s2", "forkedFrom": {"sessionId": "s1"}}
        copied = [json.loads(line) | fork for line in path.read_text().splitlines()]
        lines_write(path.with_name("s2.jsonl"), copied)
        claude_write("s2", [("user", "Prefer small commits."), DONE], start=LATER, mode="a")
        claude_write("s1", [("user", OTHER), DONE], start=LATER, mode="a")
        run_json("distill")

    said = [r["text"] for seen in model.seen for r in seen.records if r["text"] != "Done."]
    assert sorted(said) == sorted([RULE, OTHER, "Prefer small commits."])


def test_a_rewound_session_goes_on_with_what_is_new(store):
    claude_write("s1", [("user", RULE), ("user", "Try the other way."), DONE])
    with mock_endpoint() as model:
        run_json("distill")
        claude_write("s1", [("user", RULE)])
        claude_write("s1", [("user", OTHER), ("assistant", "Noted.")], start=LATER, mode="a")
        run_json("distill")

    assert [record["text"] for record in model.seen[1].records] == [OTHER, "Noted."]


def test_a_subagents_prompt_is_not_the_users_rule(store):
    claude_write("s1", [("user", "Look into the cart."), DONE])
    claude_write("s1/subagents/agent-a1", [("user", RULE), DONE])

    assert run_json("distill") == {"proposed": 0, "sessions": 2, "unfinished": 0}


def test_a_secret_in_the_session_reaches_neither_the_store_nor_the_model(store):
    claude_write("s1", [("user", f"Always deploy with the key {FAKE_KEY}. {RULE}"), DONE])
    run_json("distill")
    claude_write("s2", [("user", f"From now on use {FAKE_KEY} for uploads."), DONE])
    with mock_endpoint() as model:
        run_json("distill")

    assert RULE in " ".join(queued())
    assert FAKE_KEY not in model.seen[0].prompt
    assert FAKE_KEY.encode() not in stored_bytes()


def test_a_models_core_needs_the_users_words_and_its_made_up_quote_is_flagged(store):
    claude_write("s1", [("user", RULE), ("assistant", "I will always use tabs.")])
    answer = reply(
        finding(RULE, core=True),
        finding("I will always use tabs.", record=2, core=True),
        finding("Deploy on Fridays.", core=True),
    )
    with mock_endpoint(answer):
        run_json("distill")

    assert {item["body"]: item["flags"] for item in run_json("queue")} == {
        RULE: ["core"],
        "I will always use tabs.": [],
        "Deploy on Fridays.": ["unsupported"],
    }


def test_the_doctors_remedy_sends_the_model_only_the_stuck_session(reviewer):
    claude_write("s1", [("user", RULE), DONE])
    with mock_endpoint(reply(finding(RULE))[:-12], reply(finding(RULE))):
        assert run("distill").exit_code == 1
        claude_write("s2", [("user", "From now on, deploy on Tuesdays."), DONE])
        assert "memvet distill --retry --all-projects" in run("doctor").stdout
        assert run_json("distill", "--retry", "--all-projects")["sessions"] == 1
        assert "No job is unfinished" in run("distill", "--retry").stdout
    assert [job["status"] for job in run_json("distill", "--jobs")] == ["done"]
    assert run("distill", "--retry", "s2").exit_code == 2


def test_cut_off_json_leaves_a_visible_job_that_is_retried(reviewer, web):
    claude_write("s1", [("user", RULE), DONE])
    with mock_endpoint(reply(finding(RULE))[:-12], reply(finding(RULE))):
        assert run("distill").exit_code == 1
        [job] = run_json("distill", "--jobs")
        assert (job["status"], job["attempts"], queued()) == ("waiting", 1, [])
        assert "Try now" in web.get("/capture/").text
        assert "could not be distilled" in run("doctor").stdout

        web.post("/capture/retry/", {"job": Job.objects.get().id})
        [job] = distilled()

    assert (job["status"], job["error"], queued()) == ("done", "", [RULE])


def test_a_job_gives_up_after_its_attempts_and_a_429_puts_off_the_others(store):
    claude_write("s1", [("user", RULE), DONE])
    with mock_endpoint(then=Raw(500)):
        for _ in range(MAX_ATTEMPTS):
            run("distill")
    assert Job.objects.get().status == "failed"

    claude_write("s2", [("user", OTHER), DONE])
    with mock_endpoint(then=Raw(429, "", [("Retry-After", "900")])) as model:
        run("distill")
        run_json("distill", "--jobs")
        assert spawn("distill", "--background").returncode == 0

    assert len(model.seen) == 1
    assert all(job.due_at.timestamp() > time.time() + 800 for job in Job.objects.all())


def killed_at(arrived):
    with subprocess.Popen([*MEMVET, "distill"]) as worker:
        assert arrived.wait(120)
        worker.kill()


def stalling(arrived):
    return lambda _: arrived.set() or Stall()


def test_a_killed_workers_job_is_taken_up_when_the_next_session_starts(store):
    claude_write("s1", [("user", RULE), DONE])
    arrived = threading.Event()
    with mock_endpoint(stalling(arrived), reply(finding(RULE))):
        killed_at(arrived)
        assert [job["status"] for job in run_json("distill", "--jobs")] == ["running"]

        hook("session-start", session_id="s2")

        assert [job["status"] for job in distilled()] == ["done"]
    assert queued() == [RULE]


def test_the_cap_holds_over_1000_turns_and_a_restart_and_the_ledger_matches(store):
    turns = [("user", f"Turn {number}: " + "some words " * 40) for number in range(1000)]
    claude_write("s1", turns)
    run("config", "set", "distill_daily_calls", "7")
    arrived = threading.Event()
    with mock_endpoint(*[reply()] * 3, stalling(arrived)) as model:
        killed_at(arrived)
        assert run_json("distill")["unfinished"] == 1
        assert run_json("distill")["unfinished"] == 1

    totals = run_json("ledger")
    assert totals["llm_calls"] == len(model.seen) == 7
    assert totals["llm_chars_in"] == sum(len(seen.prompt) for seen in model.seen)
    counted = ModelCall.objects.exclude(tokens_in=None).order_by("id")
    assert [call.tokens_in for call in counted] == [u["prompt_tokens"] for u in model.usages]
    answered = [r["text"] for n, seen in enumerate(model.seen) if n != 3 for r in seen.records]
    assert answered == [text.strip() for _, text in turns[: len(answered)]]
    assert Job.objects.get().done == len(answered)


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_the_end_of_a_session_distils_it_wherever_its_transcript_is(store, tmp_path, is_elsewhere):
    path = claude_write("s1", [("user", RULE), DONE])
    path = path.rename(tmp_path / "kept.jsonl") if is_elsewhere else path

    hook("session-end", session_id="s1", transcript_path=str(path))

    assert [job["proposed"] for job in distilled()] == [1]
    assert run_json("queue")[0]["verified"]


def test_the_transcripts_are_listed_as_often_for_nine_tickets_as_for_one(store, monkeypatch):
    def listings(names):
        for name in names:
            path = claude_write(name, [("user", "Fix the cart."), DONE])
            ticket_leave(Ticket("claude", name, str(path), os.getcwd()), wait=-1)
        with monkeypatch.context() as patch:
            patch.setattr(os, "scandir", scandir := Mock(wraps=os.scandir))
            run_due_jobs(submit=partial(submit_to, LOCAL_SOURCE))
        return sum(Path(call.args[0]) == path.parent for call in scandir.call_args_list)

    run_json("propose", "--body", "Its quote is sought again.", "--quote", "Nobody said this.")
    assert listings("a") == listings("bcdefghij") > 0
    assert Job.objects.filter(status="done").count() == 10


def test_a_session_that_never_ends_is_distilled_once_it_has_been_idle(store):
    claude_write("s1", [("user", RULE), DONE])
    hook("stop", session_id="s1")
    assert distilled() == []

    [ticket] = (store / "distill").iterdir()
    os.utime(ticket, (0, ticket.stat().st_mtime - IDLE_SECONDS))
    hook("session-start", session_id="s2")

    assert [job["proposed"] for job in distilled()] == [1]


def test_hooks_distil_nothing_when_it_is_off_or_for_our_own_distiller(store, monkeypatch):
    claude_write("s1", [("user", RULE), DONE])
    run("config", "set", "distill", "off")
    hook("session-end", session_id="s1")
    run("config", "set", "distill", "on")
    monkeypatch.setenv("MEMVET_DISTILLING", "1")
    hook("session-end", session_id="s1")

    assert distilled() == []


def test_a_quote_that_reached_the_transcript_late_loses_its_flag_and_gets_no_twin(store):
    run_json("propose", "--body", "vendor/ is generated.", "--quote", RULE)
    assert run_json("queue")[0]["flags"] == ["unsupported"]
    claude_write("s1", [("user", RULE), DONE])

    assert run_json("distill")["proposed"] == 0

    assert [(item["flags"], item["speaker"]) for item in run_json("queue")] == [([], "user")]


def test_the_dashboard_distils_past_sessions(reviewer, web):
    claude_write("s1", [("user", RULE), DONE])

    web.post("/capture/past/")

    distilled()
    assert "claude/s1" in web.get("/capture/").text
    assert queued() == [RULE]


def stuck(*names):
    """Their transcripts. Each job has failed for a cause that is mended by now."""
    paths = [claude_write(name, [("user", RULE), DONE]) for name in names]
    settings_set(distill_with="endpoint")
    assert run("distill").stderr.count("needs `memvet config set distill_url`") == 1
    settings_set(distill_with="rules")
    return paths


def test_a_stuck_job_ends_with_its_transcript_and_goes_on_if_that_comes_back(web, tmp_path):
    settings_set(history_keep_days=0)
    gone, _ = stuck("s1", "s10")
    kept = gone.rename(tmp_path / "kept")

    assert run_json("distill")["unfinished"] == 0
    assert "could not be distilled" not in run("doctor").stdout
    assert Job.objects.values_list("status", "done").get(session="s1") == ("gone", 0)
    assert ">Gone<" in web.get("/capture/").text

    kept.rename(gone)
    assert run_json("distill")["sessions"] == 1


def test_a_node_leaves_a_job_whose_transcript_is_on_another(
    on_postgres, store, tmp_path, monkeypatch
):
    stuck("s1")
    with monkeypatch.context() as other:
        other.setenv("MEMVET_HOME", str(tmp_path / "other-node"))
        other.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "no-transcripts"))
        use_current_home()
        jobs_retry(Job.objects.all())
        assert not is_work_due()
        run_json("distill")
        assert Job.objects.get().status == "waiting"
    use_current_home()
    assert run_json("distill")["sessions"] == 1


def test_a_job_outlasts_the_history_index(store):
    stuck("s1")
    index_discard()
    jobs_retry(Job.objects.all())

    run_due_jobs(submit=partial(submit_to, LOCAL_SOURCE))

    assert queued() == [RULE]


def test_turning_it_off_spares_a_session_that_was_waiting_to_be_idle(store):
    path = claude_write("s1", [("user", RULE), DONE])
    ticket_leave(Ticket("claude", "s1", str(path), os.getcwd()), wait=-1)
    run("config", "set", "distill", "off")

    run_due_jobs(submit=partial(submit_to, LOCAL_SOURCE))

    assert distilled() == []


def test_a_decision_waits_for_a_journal_that_cannot_be_written(store, tmp_path):
    claude_write("s1", [("user", RULE), ("assistant", "<!-- memvet-decision Vendor them. -->")])
    settings_set(journal_dir=tmp_path / "log")
    (tmp_path / "log").write_text("in the way")

    assert "Cannot write to the journal" in run("distill").stderr

    (tmp_path / "log").unlink()
    assert run_json("distill")["proposed"] == 1
    assert [entry["summary"] for entry in run_json("journal")] == ["Vendor them."]


def test_a_markers_refs_start_from_the_folder_of_its_session(store):
    subprocess.run(["git", "init", "-q"], check=True)
    Path("api").mkdir()
    Path("api/plan.md").write_text("plan")
    marker = '<!-- memvet-decision {"summary": "Planned", "refs": ["plan.md"]} -->'
    claude_write("s1", [("user", "Plan it."), ("assistant", marker)], folder=Path.cwd() / "api")

    run_json("distill")

    assert [ref["now"] for ref in run_json("journal")[0]["refs"]] == ["api/plan.md"]


def test_the_command_says_that_it_waits_for_a_worker(store):
    with worker_turn():
        command = subprocess.Popen([*MEMVET, "distill"], stderr=subprocess.PIPE, text=True)
        said = select.select([command.stderr], [], [], 60)[0] and command.stderr.readline()
    command.communicate()

    assert (command.returncode, "Waiting for" in said) == (0, True)


def test_doctor_mentions_a_stuck_job_in_client_mode(store):
    stuck("s1")
    link_path().write_text("{}")

    assert "could not be distilled" in run("doctor").stdout
