"""Times as people ask for them."""

import re
from datetime import UTC, datetime, timedelta

from base.errors import Refusal
from base.translating import gettext as _

_UNITS = {
    "s": 1,
    "m": 60,
    "min": 60,
    "h": 3600,
    "d": 86400,
    "w": 604800,
    "mo": 2592000,
    "y": 31536000,
}
_DAYS_AGO = {"today": 0, "yesterday": 1}

UNDATED_BEFORE = 10**7  # a shell's history may have no times; its commands are put in 1970


def time_parse(text: str, *, is_end: bool = False) -> datetime:
    """By the local clock. As the end of a span, a day is included whole."""
    text = text.strip()
    try:
        if span := re.fullmatch(rf"(\d+) ?({'|'.join(_UNITS)})", text.lower()):
            return datetime.now(UTC) - timedelta(seconds=int(span[1]) * _UNITS[span[2]])
        if text.lower() in _DAYS_AGO:
            day = datetime.now().astimezone().date() - timedelta(_DAYS_AGO[text.lower()])
            text = day.isoformat()
        moment = datetime.fromisoformat(text.replace("/", "-"))
        return (moment + timedelta(is_end and len(text) <= 10)).astimezone()
    except (ValueError, OverflowError, OSError):
        raise Refusal(
            _("A time is today, yesterday, a span such as 90m or 3d, or a date such as 2026-03-01.")
        ) from None


def clock(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}" if time.timestamp() > UNDATED_BEFORE else "undated"
