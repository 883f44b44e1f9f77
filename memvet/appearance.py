"""The settings and the names that shape every page. Built into every template."""

from django import template

from base.config import SETTINGS, setting
from base.database import explain
from hosts.clients import CLIENT_NAMES, client_named

register = template.Library()


@register.simple_tag
def appearance(key: str) -> str:
    """Never fails: the page that explains a damaged setting or a lost store needs a theme too."""
    try:
        return str(setting(key))
    except Exception as error:
        if not explain(error):
            raise
        return str(SETTINGS[key].default)


@register.filter
def client_title(name: str) -> str:
    """A client as people know it, such as Codex for `codex-mcp-client`."""
    if name == "mcp":  # Hermes gives the default of MCP's Python SDK, as any other program may
        return name
    clients = map(client_named, CLIENT_NAMES)
    return next((each.title for each in clients if name in (each.name, each.mcp_name)), name)
