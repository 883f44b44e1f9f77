"""Stale cards in the terminal app."""

from pathlib import Path

from memory.models import Card
from review import undo
from tests.helpers import approved, run_json


def see_card(terminal, words):
    """A key does nothing while the list is read again, though the old card is still in sight."""
    terminal.until(lambda: terminal.app.screen._shown and words in terminal.text, f"No {words!r}")


def test_confirm_retire_and_edit(tui, reviewer):
    Path("conf.ini").write_text("port = 5432\n")
    facts = ["The first fact.", "The second fact.", "The third fact."]
    for fact in facts:
        approved(fact, title="Ports", files=["conf.ini"])
    Path("conf.ini").write_text("port = 6543\n")
    terminal = tui("Stale")
    terminal.press("6")
    see_card(terminal, "+port = 6543")
    for key, said, shown in [
        ("z", "Nothing to undo", "first"),
        ("a", "Confirmed", "second"),
        ("z", "Undone: ", "first"),
        ("a", "Confirmed", "second"),
        ("r", "Moved to the bin.", "third"),
    ]:
        terminal.press(key)
        terminal.see(said)
        see_card(terminal, f"The {shown} fact.")
    terminal.press("e")
    terminal.see("ctrl+s")
    terminal.press(*" No.", "ctrl+s")
    terminal.see("No card is stale")
    assert "Moved to the bin." not in terminal.text
    assert [card.text.body for card in Card.objects.live().order_by("changed_at")] == [
        facts[0],
        f"{facts[2]} No.",
    ]
    assert run_json("stale") == []


def test_an_undo_that_the_store_failed_can_be_tried_again(tui, reviewer, monkeypatch):
    def fail():
        raise OSError(28, "No space left on device")

    Path("conf.ini").write_text("port = 5432\n")
    card = approved("The port is 5432.", files=["conf.ini"])
    Path("conf.ini").write_text("port = 6543\n")
    terminal = tui("Stale")
    terminal.press("6")
    see_card(terminal, "+port = 6543")
    terminal.press("r")
    terminal.see("Moved to the bin.")
    with monkeypatch.context() as patch:
        patch.setattr(undo, "spool_drain", fail)
        terminal.press("z")
        terminal.see("No space left")
    terminal.press("z")
    terminal.finish_jobs()
    assert Card.objects.get(id=card).state == "live"
