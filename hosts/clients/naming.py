"""One name for each client, whatever it calls itself over MCP."""

from functools import cache

from hosts.clients import CLIENT_NAMES, client_named

_SDK_DEFAULT = "mcp"  # any program that is built on the Python SDK may say so


@cache
def client_name_of(said: str) -> str:
    """The name that `connect`, the hooks and the history use; for an unknown client, its own."""
    plain = said.partition(" - ")[0].casefold()  # less an edition, such as " - Insiders"
    for client in map(client_named, CLIENT_NAMES):
        if plain in (client.name, client.title.casefold(), client.mcp_name.casefold()):
            is_sure = plain != _SDK_DEFAULT or client.folder().is_dir()
            return client.name if is_sure else said
    return said
