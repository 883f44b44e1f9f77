"""Each client's account of a tool call is read as the same moment."""

import json

import pytest

from hosts.clients import client_named
from hosts.clients.payload import Payload
from hosts.hooks.tool_calls import moment_of
from recall.moment import Moment

ERROR = "ModuleNotFoundError: No module named 'cart'"
PATCH = (
    "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-one\n+two\n"
    "*** Add File: docs/c d.md\n+three\n*** Delete File: e.py\n*** End Patch"
)


def read(name, given, result=None, event="PostToolUse", **more):
    raw = {"tool_name": name, "tool_input": given, "tool_response": result, **more}
    return moment_of(Payload("s", "/shop", event, "", "", "", raw))


@pytest.mark.parametrize(
    ("name", "result", "more", "failed"),
    [
        ("Bash", None, {"event": "PostToolUseFailure", "error": ERROR}, True),
        ("Bash", {"stdout": "", "stderr": ERROR, "interrupted": False}, {}, False),
        ("Bash", ERROR, {}, None),
        ("run_shell_command", {"llmContent": "x\nExit Code: 1", "returnDisplay": ERROR}, {}, True),
        ("run_shell_command", {"llmContent": "Output: x", "returnDisplay": ERROR}, {}, False),
        ("bash", {"output": ERROR, "metadata": {"exit": 1}}, {}, True),
        ("bash", {"output": ERROR, "metadata": {"exit": 0}}, {}, False),
        ("bash", {"content": [{"type": "text", "text": ERROR}], "isError": True}, {}, True),
        ("Shell", None, {"tool_output": json.dumps({"exitCode": 2, "stdout": ERROR})}, True),
        ("Shell", None, {"event": "postToolUseFailure", "error_message": ERROR}, True),
    ],
)
def test_a_command_comes_with_its_output_and_fate(name, result, more, failed):
    moment = read(name, {"command": "python app.py"}, result, **more)
    assert moment == Moment("/shop", command="python app.py", output=ERROR, failed=failed)


@pytest.mark.parametrize(
    "given",
    [
        {"command": "make all", "workdir": "api"},
        {"command": ["bash", "-lc", "make all"], "workdir": "/shop/api"},
        {"command": ["make", "all"], "dir_path": "api/"},
        {"CommandLine": "make all", "Cwd": "/shop/api"},
    ],
)
def test_a_command_runs_in_its_own_folder(given):
    assert read("shell", given) == Moment("/shop/api", command="make all")


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("Edit", {"file_path": "a.py", "old_string": "old", "new_string": "one\ntwo"}),
        ("edit", {"filePath": "a.py", "oldString": "old", "newString": "one\ntwo"}),
        ("edit", {"path": "a.py", "edits": [{"newText": "one"}, {"newText": "two"}]}),
        ("NotebookEdit", {"notebook_path": "a.py", "new_source": "one\ntwo"}),
        ("write_file", {"file_path": "a.py", "content": "one\ntwo"}),
        ("search_replace", {"file_path": "a.py", "new_string": "one\ntwo"}),
        ("str_replace_editor", {"command": "create", "path": "a.py", "file_text": "one\ntwo"}),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a.py", "newString": new} for new in ("one", "two")]},
        ),
    ],
)
def test_an_edit_names_its_file_and_new_text(name, given):
    assert read(name, given, "Done.") == Moment("/shop", written=("a.py",), text="one\ntwo")


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("apply_patch", {"command": PATCH}),
        ("apply_patch", {"patchText": PATCH}),
        ("apply_patch", PATCH),
        ("Edit", PATCH),
        ("patch", {"mode": "patch", "patch": PATCH.partition("\n")[2]}),
        ("patch", {"patch": PATCH.replace("Update", "Move").replace("\n*** Move to:", " ->")}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
    ],
)
def test_a_patch_names_every_file(name, given):
    written = ("a.py", "b.py", "docs/c d.md", "e.py")
    assert read(name, given) == Moment("/shop", written=written, text="two\nthree")


@pytest.mark.parametrize(
    ("client", "name", "given"),
    [
        ("claude", "Monitor", {"description": "Watch", "timeout_ms": 9, "command": "make"}),
        ("grok", "bash", {"command": "make"}),
        ("grok", "apply_patch", {"patch": PATCH}),
    ],
)
def test_a_clients_rarer_ways_to_run_or_write_reach_the_guards(client, name, given):
    entries = (entry for config in client_named(client).configs() for entry in config.entries)
    (hook,) = (entry.value for entry in entries if entry.keys == ("hooks", "PreToolUse"))
    assert name in hook["matcher"].split("|")
    moment = read(name, given)
    assert moment.command or moment.written


def test_a_file_that_was_read_is_not_taken_for_output():
    result = {"content": [{"type": "text", "text": ERROR}], "isError": False}
    assert read("read", {"path": "a.py"}, result) == Moment("/shop", read=("a.py",), failed=False)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("Grep", {"pattern": "x", "path": "a.py"}),
        ("list_directory", {"dir_path": "api"}),
        ("ls", {"path": "api"}),
        ("mcp__memvet__memory_propose", {"body": "x", "paths": ["a.py"], "command": "make"}),
        ("memvet_history_read", {"path": "a.py"}),
        ("Bash", {"command": 7}),
        ("Edit", [[{"file_path": None}]]),
        (None, None),
    ],
)
def test_searches_our_own_tools_and_nonsense_are_no_moment(name, given):
    assert read(name, given) is None
