from ledger.models import Delivery
from tests.helpers import approved


def findings(laptop, token):
    report = laptop.json("doctor")
    assert token not in str(report)
    return {finding["check"]: finding["state"] for finding in report["findings"]}


def test_the_server_and_the_outbox_are_checked_and_nothing_is_counted(laptop, network, token):
    approved("Use uv.", core=True)
    laptop("connect", "claude")
    states = findings(laptop, token)
    checks = ("server", "replica", "outbox", "recall", "capture")
    assert [states[check] for check in checks] == ["ok"] * 5
    assert states["model"] == "warning"  # the laptop recalls by itself, and has no model
    assert "core (1 card) comes by" in laptop("doctor").stdout
    assert not any(laptop.home.glob("outbox/**/*.json"))
    assert not Delivery.objects.exists()
    assert laptop.json("cards") == []

    network.state = "down"
    laptop("propose", "--body", "Lint with ruff.")
    states = findings(laptop, token)
    assert [states[check] for check in checks] == ["failure", "warning", "warning", "ok", "ok"]
    for command in ("server", "status"):
        told = laptop(command).stdout
        assert "has 1 card, last checked with the server" in told
        assert "to be sent: 1 proposal." in told
