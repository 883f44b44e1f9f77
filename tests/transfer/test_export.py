import hashlib
import json
import shutil

import pytest

from review.cards import card_delete
from review.models import Reviewer
from review.reviewers import reviewer_add
from tests.helpers import (
    PASSWORD,
    REVIEWER,
    approved,
    propose,
    run,
    run_as_reviewer,
    run_json,
    use_current_home,
)

pytestmark = pytest.mark.usefixtures("reviewer")


def tree(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_awkward_markdown_is_stable_through_two_round_trips(tmp_path, empty_store, monkeypatch):
    source = tmp_path / "note.md"
    page = "\ufeff---\ntitle: no\nmood: 1.10\ntags: [a]\n---\nAbove\n\n---\n\n## 下面\n\nBelow\n"
    source.write_text(page, newline="\r\n")
    approved("Everywhere.", is_global=True, files=["a b.py"])
    approved("One.", title="Same")
    approved("# Two\n\nSecond.", title="same", kind="tool")
    exports = []
    for turn in range(3):
        run_json("import", source)
        assert run_as_reviewer("approve", "--all", "--flagged-too").exit_code == 0
        source = tmp_path / f"export-{turn}"
        assert run_json("export", source)["cards"] == 4
        assert run_json("import", source)["proposed"] == 0
        exports.append(tree(source))
        monkeypatch.setenv("MEMVET_HOME", str(shutil.copytree(empty_store, tmp_path / str(turn))))
        use_current_home()
        reviewer_add(name=REVIEWER, password=PASSWORD, surface="cli")
    assert exports[0] == exports[1] == exports[2]
    assert "Above\n\n---\n\n## 下面".encode() in exports[0]["project/no.md"]


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_a_private_card_is_private_in_the_next_store(tmp_path, empty_store, monkeypatch, form):
    approved("Shared with all.")
    assert run_as_reviewer("private", approved("My own habit.")).exit_code == 0
    run_json("export", out := tmp_path / "out", "--format", form)
    monkeypatch.setenv("MEMVET_HOME", str(shutil.copytree(empty_store, tmp_path / "next")))
    use_current_home()
    reviewer_add(name=REVIEWER, password=PASSWORD, surface="cli")
    report = run_json("import", out)
    assert (report["proposed"], report["notes"]) == (2, [])
    assert run_as_reviewer("approve", "--all").exit_code == 0
    assert [card["body"] for card in run_json("private")] == ["My own habit."]


def test_exporting_again_touches_only_its_own_files(tmp_path, reviewer):
    out = tmp_path / "out"
    gone, edited = approved("Gone."), approved("Edited.")
    propose("Unapproved.")
    run_json("export", out)
    (out / ".git").mkdir()
    theirs = {"project/Edited.md": b"mine", "project/New.md": b"also", ".git/a.md": b"git"}
    for name, data in theirs.items():
        (out / name).write_bytes(data)
    listed = json.loads((out / ".memvet-export").read_text())
    listed[".git/a.md"] = hashlib.sha256(b"git").hexdigest()[:24]
    (out / ".memvet-export").write_text(json.dumps(listed))
    for card in (gone, edited):
        card_delete(card, by=reviewer)
    approved("New.")
    result = run("export", out)
    assert (result.exit_code, result.stderr.count("alone")) == (1, 2)
    assert tree(out) == theirs | {".memvet-export": b"{}\n"}


def test_json_has_the_history_of_its_scope_and_no_credential(tmp_path, monkeypatch):
    approved("Port 6000.", replaces=approved("Port 5433."))
    run_json("recall", "port")
    monkeypatch.chdir(tmp_path / "user")
    approved("Elsewhere.")
    monkeypatch.chdir(tmp_path / "shop")
    run_json("export", "out", "--format", "json")
    data = json.loads((tmp_path / "shop/out/memvet.json").read_text())
    assert [card["body"] for card in data["cards"]] == ["Port 6000."]
    assert [len(data[key]) for key in ("revisions", "proposals", "audit")] == [2, 2, 4]
    assert data["ledger"]["deliveries"][0]["query"] == "port"
    assert run_json("export", "out", "--format", "json", "--all-projects")["cards"] == 2
    text, person = (tmp_path / "shop/out/memvet.json").read_text(), Reviewer.objects.get()
    assert person.password not in text and person.recovery_hash not in text


@pytest.mark.parametrize("name", ["cards.csv", "note.md"])
def test_any_file_can_mark_a_card_private(tmp_path, name):
    text = (
        "Body,Private\nMine.,Yes\nOurs.,No\n" if "csv" in name else "---\nPrivate: yes\n---\nMine."
    )
    (tmp_path / name).write_text(text)
    run_json("import", tmp_path / name)
    assert run_as_reviewer("approve", "--all").exit_code == 0
    assert [card["body"] for card in run_json("private")] == ["Mine."]
