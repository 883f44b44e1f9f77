"""A session starts with a small store whole, and with the best and an index of a large one."""

from pathlib import Path

import pytest

from base.config import settings_store
from ledger.models import Delivery
from recall.start_block import briefing_deliver
from tests.helpers import approved, json_as_reviewer, propose, run_json

pytestmark = pytest.mark.usefixtures("reviewer")


def test_a_small_store_comes_whole_after_core_and_is_counted(agent):
    plain, core = approved("Deploy on Tuesdays."), approved("Use uv.", core=True)
    placed = approved("Prices are cents.", paths=["api/**"])
    propose("Deploy on Fridays.")
    block = briefing_deliver(agent)
    assert block.splitlines()[1:7] == [
        "Core memory, approved by the user:",
        f"[{core}] Use uv.",
        "More that the user approved:",
        f"[{plain}] Deploy on Tuesdays.",
        "For api/**:",
        f"[{placed}] Prices are cents.",
    ]
    assert "Fridays" not in block
    assert Delivery.objects.get().chars == len(block)
    assert briefing_deliver(agent, resumes=True) == ""
    settings_store({"start_max_chars": 0})
    assert plain not in briefing_deliver(agent)


def test_a_large_store_sends_its_best_cards_and_an_index(agent):
    settings_store({"start_max_chars": 1500})
    voted = approved("The oldest card " + "helped a lot. " * 10)
    for number in range(15):
        approved(f"Fact {number} " + f"word{number} " * 20, tags=["billing"])
    run_json("feedback", voted, "--useful")
    block = briefing_deliver(agent)
    assert len(block) <= 1500
    assert block.splitlines()[2].startswith(f"[{voted}]")
    left = 16 - block.count("\n[")
    assert f"{left} more cards" in block and "Topics: billing." in block


def test_a_rule_that_the_client_loads_anyway_is_left_out_while_its_file_has_it(agent):
    rules = Path("AGENTS.md").absolute()
    rules.write_text(
        "## Git\n\n- Never push to main.\n- Write commit subjects in the imperative.\n"
    )
    run_json("import", rules)
    json_as_reviewer("approve", "--all", "--flagged-too")
    loaded = [rules]
    assert briefing_deliver(agent, rules_files=loaded) == ""
    assert "imperative" in briefing_deliver(agent)
    rules.write_text("- Never push to main.\n")
    block = briefing_deliver(agent, rules_files=loaded)
    assert "imperative" in block and "push" not in block
