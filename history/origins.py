"""Following a ref wherever it leads: this index, another local project, or another machine."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from base.errors import Refusal
from base.scope import project_name, scope_named
from base.text.hidden import encodable
from base.translating import gettext
from history.entries import Entry, Filters
from history.navigation import Node, Step, node_entries, node_get, nodes_walk
from history.refs import Ref, place_parse
from history.search import MAX_LIMIT, Hit, Mode, Order, Results, history_search
from history.sessions import SessionFacts, projects_known, sessions_list

if TYPE_CHECKING:
    from history.messages import Answer, Request

Ask = Callable[[dict[str, Any]], dict[str, Any]]


class Reach(NamedTuple):
    """What only the packages above this one can provide."""

    remote: Callable[[str], Ask | None] = lambda _name: None
    kept: Callable[[Ref], Entry | None] = lambda _ref: None  # a record whose transcript is gone

    def node(self, ref: Ref) -> Node:
        if ref.origin:
            return self._walk(ref.origin, [ref._replace(origin="").text], [])[0]
        try:
            return node_get(ref)
        except Refusal:
            if kept := self.kept(ref):
                return kept
            raise

    def entries(self, node: Node) -> list[Entry]:
        """All of a session's records, or the record itself."""
        if isinstance(node, Entry) or not node.origin:
            return node_entries(node)
        from history.messages import Whole

        nodes, _ = self._ask(node.origin, Whole(ref=node._replace(origin="").ref))
        return [entry for entry in nodes if isinstance(entry, Entry)]

    def walk(self, nodes: Sequence[Node], steps: Sequence[Step]) -> list[Node]:
        reached: dict[str, Node] = {}
        for origin, group in groupby(nodes, key=lambda node: node.origin):
            if origin:
                found = self._walk(origin, [n._replace(origin="").ref for n in group], steps)
            else:
                found = nodes_walk(list(group), steps)
            reached |= {node.ref: node for node in found}
        return list(reached.values())

    def search(
        self,
        query: str,
        filters: Filters,
        *,
        mode: Mode = "words",
        order: Order = "best",
        limit: int = 20,
        seconds: float | None = None,
    ) -> Results:
        how: dict[str, Any] = {"mode": mode, "order": order, "limit": limit}
        if not filters.origin:
            return history_search(query, filters, seconds=seconds, **how)
        from history.messages import Narrowing, Search

        query = encodable(query)
        asked = Search(query=query, narrowing=Narrowing.of(filters), **how)
        nodes, answer = self._ask(filters.origin, asked)
        pairs = zip(nodes, answer.starts, strict=False)
        return Results([Hit(n, start) for n, start in pairs if isinstance(n, Entry)], answer.caveat)

    def sessions(
        self, filters: Filters, *, limit: int = MAX_LIMIT, oldest_first: bool = False
    ) -> list[SessionFacts]:
        if not filters.origin:
            return sessions_list(filters, limit=limit, oldest_first=oldest_first)
        from history.messages import Narrowing, Sessions

        limit = limit if 0 < limit < MAX_LIMIT else MAX_LIMIT
        asked = Sessions(narrowing=Narrowing.of(filters), limit=limit, oldest_first=oldest_first)
        nodes, _ = self._ask(filters.origin, asked)
        return [node for node in nodes if isinstance(node, SessionFacts)]

    def _walk(self, origin: str, refs: list[str], steps: Sequence[Step]) -> list[Node]:
        from history.messages import Walk

        nodes, _ = self._ask(origin, Walk(refs=refs[:MAX_LIMIT], steps=list(steps)))
        if not nodes:
            raise Refusal(gettext("The answer from %s was empty.") % origin)
        return nodes

    def _ask(self, origin: str, request: "Request") -> "tuple[list[Node], Answer]":
        from history.messages import answer_parse

        ask = self.remote(origin) or _local_project(origin)
        return answer_parse(ask(request.model_dump(mode="json")), origin=origin)


def origin_split(filters: Filters) -> Filters:
    """From sources such as `desk:terminal`, or `desk:` for all that it has."""
    places = [source.rpartition(":") for source in filters.sources]
    if len(origins := {origin for origin, _, _ in places}) > 1:
        raise Refusal(gettext("Search one machine or project at a time."))
    origin = origins.pop() if origins else ""
    if origin and not place_parse(f"{origin}:"):
        raise Refusal(gettext("A remote's name has only letters, digits, `.`, `_` and `-`."))
    sources = [source for _, _, source in places if source]
    return filters._replace(sources=sources, origin=origin, scope=None if origin else filters.scope)


def _local_project(name: str) -> Ask:
    from history.serving import request_answer

    keys = [key for key in projects_known() if project_name(key).casefold() == name.casefold()]
    if not keys:
        raise Refusal(
            gettext("There is no remote or project named %s; see `memvet remote list`.") % name
        )
    if len(keys) > 1:
        raise Refusal(
            gettext("Several projects are named %s; use --project DIR, or a plain ref.") % name
        )
    return partial(request_answer, scope=scope_named(keys[0]))
