"""How a row, and all that is needed to decide it, look."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from base.text.days import local_day
from memory.models import GLOBAL, Card
from memvet.tui.keys import caption
from memvet.tui.queue.rows import Row
from memvet.tui.text import (
    BLANK,
    ago,
    diff,
    ends,
    facts,
    labels,
    line,
    plain,
    reach,
    section,
    source,
)
from memvet.tui.theme import ACCENT, DANGER, MUTED, WARNING
from review.items import Item
from review.labels import ACTIONS, FLAGS, SPEAKERS
from review.models import Excerpt, Proposal

Parts = list[RenderableType]


def row_line(row: Row, width: int) -> Text:
    item, title = row.item, line(row.item.text.title)
    if row.fate:
        title.stylize(f"strike {MUTED}")
        return ends(Text("  ") + title, line(row.fate_shown, MUTED), width)
    mark = ("● ", ACCENT) if row.is_selected else ("! ", f"bold {WARNING}") if item.flags else "  "
    return ends(Text.assemble(mark, title), _aside(item), width)


def item_document(row: Row, backtest: list[Text] | None = None) -> Parts:
    item, proposal = row.item, row.item.proposal
    eyebrow = Text.assemble(
        (f" {ACTIONS[proposal.action]} ", f"bold reverse {ACCENT}"),
        " ",
        line(f"{proposal.client} · {proposal.origin} · {ago(proposal.created_at)}", MUTED),
    )
    return [
        eyebrow,
        *_notices(row),
        BLANK,
        *_words(item),
        *_guarding(item, backtest),
        *section(_("The proposer's note"), *_quoted(proposal.note)),
        *section(_("Quoted in support"), *_quoted("" if item.quoted else proposal.quote)),
        *section(_("From the transcript"), *map(_excerpt, item.excerpts)),
        *_neighbours(item),
        BLANK,
        _facts(item),
    ]


def _flag(flag: str) -> tuple[str, str]:
    name, meaning = FLAGS.get(flag, (flag, ""))
    return str(name), str(meaning)


def _aside(item: Item) -> Text:
    """The one thing most worth knowing before the item is opened."""
    if item.refusal or item.is_conflict:
        return Text(_("Conflict") if item.is_conflict else _("Refused"), DANGER)
    if item.proposal.is_snoozed and (wakes := item.proposal.snoozed_until):
        return Text(_("Wakes on %(day)s") % {"day": local_day(wakes)}, MUTED)
    if flags := item.flags:
        return plain(_flag(flags[0])[0] + (f" +{len(flags) - 1}" if flags[1:] else ""), WARNING)
    if item.rejected:
        return Text(_("Rejected before"), DANGER)
    if item.proposal.action != Proposal.Action.CREATE:
        return Text(str(ACTIONS[item.proposal.action]), ACCENT)
    if item.members:
        return Text(ngettext("%s wording", "%s wordings", len(item.ids)) % len(item.ids), ACCENT)
    return line(str(item.proposal.card.project), MUTED)


def _notices(row: Row) -> Parts:
    item = row.item
    if row.fate:
        return [BLANK, plain(row.fate_shown, "bold")]
    notices: Parts = []
    if place := item.proposal.move_to:
        where = _("Every project") if place == GLOBAL else place
        notices.append(line(f"{_('Moves to')} {where}", f"bold {ACCENT}"))
    if item.is_conflict:
        changed = _("The card changed after this was proposed. Read the difference as it is now.")
        notices.append(Text(changed, DANGER))
    elif item.refusal:
        notices.append(plain(item.refusal, DANGER))
    for flag, excerpt in item.risks:
        name, meaning = _flag(flag)
        notices.append(Text.assemble(plain(f"! {name}  ", "bold"), meaning, style=WARNING))
        if excerpt:
            notices.append(Text("  ") + line(excerpt, f"italic {MUTED}"))
    for path in item.changed_files:
        changed = _("%(path)s has changed or gone since this was proposed.")
        notices.append(line(changed % {"path": path}, WARNING))
    if item.has_ended:
        passed = _("Its last day, %(day)s, has already passed, so no agent would get it.")
        notices.append(Text(passed % {"day": item.text.until}, DANGER))
    if ending := item.ending:
        words = [_("By “%(phrase)s”, its last day is %(day)s.") % ending._asdict()]
        words += [_("That day has already passed.")] if ending.has_passed else []
        words += [f"{_('Set the last day')} ({caption('end')})"]
        notices.append(plain(" ".join(words), DANGER if ending.has_passed else ACCENT))
    if item.unlinks:
        warning = _("These cards link to the present title. A new title breaks their links:")
        titles = ", ".join(card.text.title for card in item.unlinks)
        notices.append(line(f"{warning} {titles}", WARNING, most=400))
    for earlier in item.rejected:
        why = f"“{earlier.reason}”" if earlier.reason else _("No reason was given.")
        who = _("%s rejected a rewording.") % earlier.decided_by
        notices.append(line(f"✗ {who} {why}", DANGER))
    return [BLANK, *notices] if notices else []


def _words(item: Item) -> Parts:
    text, before = item.text, item.before
    parts: Parts = []
    if text.has_own_title or (before and before.has_own_title):
        title = diff(before.title, text.title) if before else plain(text.title)
        title.stylize("bold")
        parts.append(title)
    if before:
        parts.append(diff(before.body, text.body))
        return parts + section(_("The text without marks"), source(text.body))
    if not item.nearby:
        return [*parts, source(text.body)]
    live, table = item.nearby[0], Table.grid(padding=(0, 3), expand=True)
    table.add_column(ratio=1)
    table.add_column(ratio=1)
    table.add_row(
        Text(_("Proposed"), f"bold {ACCENT}"), plain(_("Live now: %s") % live.id, f"bold {WARNING}")
    )
    table.add_row(Group(*parts, source(text.body)), _card(live))
    return [table, *section(_("If replaced"), diff(live.text.prose, text.prose))]


def _guarding(item: Item, backtest: list[Text] | None) -> Parts:
    if item.text.guard:
        waiting = [Text(_("Trying it on past sessions…"), MUTED)]
        return section(_("Backtest"), *(waiting if backtest is None else backtest))
    if offer := item.offer:
        cues = ", ".join((*offer.commands, *offer.paths))
        return section(f"{_('Make this a guard')} ({caption('guard')})", plain(cues, ACCENT))
    return []


def _neighbours(item: Item) -> Parts:
    against = item.contradicts if item.before else item.contradicts[1:]
    close = [card for card in item.nearby[1:] if card not in item.contradicts]
    repeats = [card for card in item.repeats if card not in item.nearby]
    return [
        *section(_("Goes to the bin"), *map(_card, item.absorbs), tone=WARNING),
        *section(_("Seems to contradict"), *map(_card, against), tone=WARNING),
        *section(_("Also close to it"), *map(_card, close)),
        *section(_("Rejected before"), *map(_brief, item.rejected), tone=DANGER),
        *section(_("Other proposals seem to disagree"), *map(_brief, item.disputes), tone=WARNING),
        *section(_("Rewordings that share this verdict"), *map(_member, item.members)),
        *section(_("A live card says much the same"), *map(_card, repeats)),
        *section(_("Live cards most like it"), *map(_resembling, item.resembles)),
    ]


def _quoted(words: str) -> Parts:
    return [plain(words, "italic")] if words else []


def _excerpt(excerpt: Excerpt) -> RenderableType:
    marks = [SPEAKERS[excerpt.speaker], *[_("Quote verified")] * bool(excerpt.end), excerpt.ref]
    before, quote, after = excerpt.passage
    words = Text.assemble(plain(before, MUTED), plain(quote, "bold"), plain(after, MUTED))
    return Group(line(" · ".join(map(str, marks)), MUTED), words)


def _card(card: Card) -> RenderableType:
    title = [plain(card.text.title, "bold")] if card.text.has_own_title else []
    marks = [_("Core")] * card.core + [_("Every project")] * (card.project is None)
    where = [line(f"{card.id} · {card.project}", MUTED)] if card.project else []
    return Group(*title, source(card.text.body), *(Text(mark, WARNING) for mark in marks), *where)


def _resembling(card: Card) -> Text:
    text = Text.assemble(line(card.text.heading), " " if card.text.heading else "")
    text.append_text(line(card.text.body, MUTED))
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def _brief(proposal: Proposal) -> Text:
    return line(proposal.revision.text.prose, most=300)


def _member(proposal: Proposal) -> Text:
    return Text.assemble(plain(proposal.revision.text.prose), plain(f"  {proposal.client}", MUTED))


def _facts(item: Item) -> Table:
    proposal, card = item.proposal, item.proposal.card
    old, new = labels(item.before or item.text), labels(item.text)
    core = _("Already core") if card.core else _("Asks to be core") if proposal.core else ""
    return facts(
        [
            *((name, diff(old[name], new[name])) for name in new),
            (_("Project"), reach(card)),
            (_("Core"), core),
            (_("Evidence"), "\n".join(proposal.evidence)),
            (_("Sightings"), f"{item.sightings:,}"),
            (_("Session"), " · ".join(filter(None, (proposal.session, proposal.surface)))),
            (
                _("Proposal"),
                _("%(proposal)s, for card %(card)s") % {"proposal": proposal.id, "card": card.id},
            ),
            (_("Compared"), "" if proposal.group else _("Not yet")),
        ]
    )
