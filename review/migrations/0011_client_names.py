"""Give each client the name that `connect` takes, in place of the one that it gives over MCP."""

from typing import Any

from django.db import migrations

NAMES = {
    "antigravity-client": "antigravity",
    "claude-code": "claude",
    "codex-mcp-client": "codex",
    "cursor-vscode": "cursor",
    "dsh-mcp-client": "dsh",
    "gemini-cli-mcp-client": "gemini",
    "grok-shell-memvet": "grok",
    "openclaw-bundle-mcp": "openclaw",
    "qodercli": "qoder",
    "Visual Studio Code": "vscode",
}
_MODELS = (
    "ledger.Delivery",
    "ledger.Feedback",
    "ledger.Repeat",
    "review.Proposal",
    "review.Sighting",
)


def rename(apps: Any, _editor: Any) -> None:
    # On a server, a client goes by the name of its token, which a person chose.
    tokens = set(apps.get_model("review.AgentToken").objects.values_list("name", flat=True))
    for model in map(apps.get_model, _MODELS):
        for old in NAMES.keys() - tokens:
            model.objects.filter(client=old).update(client=NAMES[old])
    apps.get_model("ledger.RollupMark").objects.all().delete()  # the days are summed again


class Migration(migrations.Migration):
    dependencies = [("review", "0010_reviewer_projects"), ("ledger", "0011_vote_uids")]
    operations = [migrations.RunPython(rename)]
