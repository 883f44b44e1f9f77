"""`publish --agents-md` keeps one block of AGENTS.md, which never comes back as proposals."""

from pathlib import Path

import pytest

from review.audit import writing
from review.authoring import card_assemble
from review.cards import card_delete
from review.joining import texts_joined
from review.models import Proposal
from tests.helpers import PASSWORD, approved, json_as_reviewer, propose, run_as_reviewer, run_json

FILE = Path("AGENTS.md")
OWN = "# Shop\n\n- Run the tests before every commit.\n"
PORT = "The API listens on port 8080 in development."
LOGS = "Mask card numbers before writing any log line."


def publish(*options):
    return json_as_reviewer("publish", *options)["agents_md"]


def block():
    return FILE.read_text().partition("-->")[2].partition("<!-- memvet:end")[0]


def test_the_block_has_the_projects_approved_cards_and_follows_them(reviewer):
    port = approved(PORT, paths=["api/**"], until="2999-01-01")
    approved("Answer in British English.", is_global=True)
    propose("Nobody approved this.")
    assert not publish()
    assert not FILE.exists()
    assert publish("--agents-md")
    assert block() == f"\n\n## Project rules\n\n- {PORT}\n  For `api/**`.\n  Until 2999-01-01.\n\n"
    assert not publish("--agents-md")
    card_delete(port, by=reviewer)
    approved(LOGS)
    assert publish()
    assert block() == f"\n\n## Project rules\n\n- {LOGS}\n\n"


def test_what_is_saved_while_the_password_is_typed_is_kept(reviewer, monkeypatch):
    def ask(*_):
        FILE.write_text(OWN)
        return PASSWORD

    approved(PORT)
    monkeypatch.setattr("review.commands.password.Keyholder.ask", ask)
    assert publish("--agents-md")
    assert FILE.read_text().startswith(OWN)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("own", [OWN, f"\ufeff{OWN}", OWN.rstrip(), "\ufeff", "- 提交前先测试。\n"])
def test_the_rest_of_the_file_keeps_its_bytes(reviewer, own, newline):
    before, after = (text.replace("\n", newline).encode() for text in (own, "\n# More\nText  "))
    FILE.write_bytes(before)
    approved(PORT)
    publish("--agents-md")
    FILE.write_bytes(FILE.read_bytes() + after)
    approved(LOGS)
    publish()
    data = FILE.read_bytes()
    assert (data.startswith(before), data.endswith(after)) == (True, True)
    assert data.count(b"memvet:begin") == data.count(LOGS.encode()) == 1
    if b"\r\n" in before:
        assert data.count(b"\n") == data.count(b"\r\n")


def test_the_block_is_never_imported_and_imported_rules_are_not_repeated(reviewer):
    FILE.write_text(OWN)
    assert run_json("import", "--rules")["proposed"] == 1
    json_as_reviewer("approve", Proposal.objects.get().id)
    approved(f"{PORT}\n<!-- memvet:end -->\n- {LOGS}")
    publish("--agents-md")
    assert FILE.read_text().count("Run the tests") == 1
    text = FILE.read_text().replace("8080", "9090") + "\n- Write dates as ISO 8601 strings.\n"
    FILE.write_text(text)
    assert run_json("sync")["proposed"] == 1
    assert run_json("import", FILE)["proposed"] == 0
    assert Proposal.objects.pending().get().revision.body == "Write dates as ISO 8601 strings."


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<!-- memvet:begin -->\n- Text\n", "one `memvet:end` line"),
        (b"<!-- memvet:begin -->\n<!-- memvet:end -->\n" * 2, "one `memvet:begin` line"),
        (b"# Shop\n```sh\nmake\n", "Close the code fence that opens on line 2"),
        (OWN.encode("utf-16"), "Save it as UTF-8"),
        ("Café au lait.".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_refused_before_anything_is_written(
    reviewer, data, cause
):
    approved(PORT)
    FILE.write_bytes(data)
    result = run_as_reviewer("publish", "--agents-md")
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert (FILE.read_bytes(), Path(".memvet").exists()) == (data, False)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "shown",
    [
        "\ufeff```md\n<!-- memvet:begin -->\n- Text\n<!-- memvet:end -->\n```",
        "- It ends so:\n\n  ~~~~\n  ~~~\n  <!-- memvet:end -->\n  ~~~~\n",
        "It starts so:\n\n    <!-- memvet:begin -->\n",
    ],
)
def test_marks_that_are_shown_as_code_are_no_block(reviewer, shown, newline):
    FILE.write_bytes(before := shown.replace("\n", newline).encode())
    approved(f"{PORT}\n```sh\nmake run")
    assert not publish()
    assert publish("--agents-md")
    assert not publish()
    assert FILE.read_bytes().startswith(before)
    assert FILE.read_text().count(PORT) == 1


def test_a_link_is_followed_only_inside_the_project(reviewer, tmp_path):
    approved(PORT)
    (outside := tmp_path / "notes.md").write_text(OWN)
    FILE.symlink_to(outside)
    assert "leads out of the project" in run_as_reviewer("publish", "--agents-md").stderr
    assert outside.read_text() == OWN
    FILE.unlink()
    Path("CLAUDE.md").write_text(OWN)
    FILE.symlink_to("CLAUDE.md")
    publish("--agents-md")
    assert (FILE.is_symlink(), PORT in Path("CLAUDE.md").read_text()) == (True, True)


def test_a_private_cards_words_stay_back_when_another_card_absorbs_them(reviewer):
    public, private = approved(PORT), approved(LOGS)
    json_as_reviewer("private", private)
    approved(f"{PORT} {LOGS}", replaces=public, merges=(private,))
    publish("--agents-md")
    assert LOGS not in FILE.read_text()
    json_as_reviewer("undo")
    assert {card["body"] for card in run_json("cards")} == {PORT, LOGS}


def test_a_personal_rule_stays_back_when_it_is_cut_anew(reviewer):
    Path("CLAUDE.local.md").write_text(f"- {PORT}\n- {LOGS}\n")
    run_json("import", "--rules")
    first, second = Proposal.objects.order_by("source_line")
    text = texts_joined(first.revision.text, second.revision.text)
    with writing():
        card_assemble(text, [first, second], span=first.span, by=reviewer, batch="joined")
    publish("--agents-md")
    assert len(run_json("cards")) == 1
    assert PORT not in FILE.read_text()
