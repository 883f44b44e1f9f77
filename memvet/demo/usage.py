"""A month of agents at work in the imaginary shop, for the ledger."""

from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from django.utils import timezone

from base.home import home_path
from base.scope import Scope
from ledger.caller import Caller
from ledger.models import DeliveredCard, Delivery, Feedback, ModelCall
from memory.embedding.backlog import backlog_tend
from memory.models import Card
from recall.answers import card_read, question_answer
from recall.feedback import feedback_give
from recall.guards import refusal_deliver
from recall.moment import Moment
from recall.reminders import reminders_deliver
from recall.source import Question
from recall.start_block import briefing_deliver
from review.drafts import Draft
from review.proposals import proposal_submit

DAYS = 30
CLIENTS = ("claude-code", "codex", "claude-code", "cursor", "claude-code", "codex", "gemini")
_PROJECTS = ("storefront", "storefront", "api", "api", "warehouse")
_FORCED_PUSHES = (
    "git push --force",
    "git push --force origin gift-cards",
    "git fetch && git push origin gift-cards --force",
)
_REPEATS = (  # how many days ago, to which client, in which project, and the card's title
    (25, "cursor", "storefront", "Package manager"),
    (23, "gemini", "api", "Commit messages"),
    (22, "cursor", "storefront", "Focus in dialogs"),
    (17, "cursor", "storefront", "Package manager"),
    (15, "gemini", "api", "Commit messages"),
    (9, "gemini", "warehouse", "Commit messages"),
    (2, "cursor", "storefront", "Package manager"),
)


def shop_scope(project: str) -> Scope:
    return Scope((f"example.com/shop/{project}",))


def shop_checkout(project: str) -> Path:
    return home_path() / "checkouts" / project


def usage_fill(queries: dict[str, list[str]]) -> None:
    backlog_tend()
    random, now = Random(0), timezone.localtime()
    for days_ago in reversed(range(DAYS)):
        day = now - timedelta(days=days_ago)
        sessions = random.randint(0, 1) if day.weekday() > 4 else random.randint(2, 4)
        for hours_ago in range(sessions, 0, -1):
            project, name = random.choice(_PROJECTS), random.randbytes(4).hex()
            caller = Caller(random.choice(CLIENTS), name, "mcp", shop_scope(project))
            asked = random.sample(queries[project] * 2 + queries["global"], random.randint(1, 3))
            start = day - timedelta(hours=hours_ago, minutes=random.randrange(20))
            _session(caller, asked, start, random)
    for days_ago, client, project, title in _REPEATS:
        caller = Caller(client, random.randbytes(4).hex(), "mcp", shop_scope(project))
        _repeating_session(caller, title, now - timedelta(days=days_ago, hours=2))
    caller = Caller("codex", random.randbytes(4).hex(), "hook", shop_scope("storefront"))
    for command in _FORCED_PUSHES:
        refusal_deliver(Moment(command=command), caller=caller)
    _date_back(caller, now - timedelta(hours=5))


def _repeating_session(caller: Caller, title: str, start: datetime) -> None:
    """The user corrects an agent that started with core alone, and it proposes the rule again."""
    briefing_deliver(caller._replace(surface="hook"), max_chars=0)
    refusal_deliver(Moment(command=_FORCED_PUSHES[0]), caller=caller._replace(surface="hook"))
    card = Card.objects.live().with_text().get(revision__title=title)
    proposal_submit(Draft(body=card.text.body), caller=caller)
    _date_back(caller, start)
    card.repeats.filter(session=caller.session).update(time=start + timedelta(minutes=20))


def _date_back(caller: Caller, start: datetime) -> None:
    sent = Delivery.objects.filter(session=caller.session).order_by("id")
    for step, id_ in enumerate(sent.values_list("id", flat=True)):
        sent.filter(id=id_).update(time=start + timedelta(minutes=5 * step))


def _session(caller: Caller, queries: list[str], start: datetime, random: Random) -> None:
    # Some clients have little room at the start, so their cards come with prompts.
    room = 0 if caller.client in ("cursor", "gemini") else None
    briefing_deliver(caller._replace(surface="hook"), max_chars=room)
    cards = Card.objects.live().visible_in(caller.scope).with_text().order_by("revision")
    commands = [command for card in cards if not card.text.guard for command in card.text.commands]
    for command in random.sample(commands, min(len(commands), 2)):
        reminders_deliver(Moment(command=command), caller=caller._replace(surface="hook"))
    prompt = Moment(prompt=f"What do I need to know here about {queries[0]}?")
    reminders_deliver(prompt, caller=caller._replace(surface="hook"))
    if random.random() < 0.2:
        refusal_deliver(Moment(command=_FORCED_PUSHES[0]), caller=caller._replace(surface="hook"))
    for query in dict.fromkeys(queries):
        question_answer(Question(query), caller=caller)
    recalled = DeliveredCard.objects.filter(
        delivery__session=caller.session, delivery__kind=Delivery.Kind.RECALL
    )
    for card in recalled.order_by("id").values_list("card", flat=True)[:2]:
        if random.random() < 0.2:
            card_read(card, caller=caller)
        if random.random() < 0.7:
            feedback_give(card, useful=random.random() < 0.82, caller=caller)
    _date_back(caller, start)
    end = start + timedelta(minutes=40)
    Feedback.objects.filter(session=caller.session).update(time=end)
    if random.random() < 0.4:
        ModelCall.objects.create(
            time=end,
            project=caller.scope.key,
            session=caller.session,
            model="sample-model",
            chars_in=random.randint(6_000, 24_000),
            chars_out=random.randint(200, 900),
        )
