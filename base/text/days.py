"""Days as people write them, in full or counted from today."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from unicodedata import normalize

from base.errors import Refusal
from base.translating import gettext as _

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS_ZH = "一二三四五六日"
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NEAR = {"today": 0, "tonight": 0, "tomorrow": 1, "今天": 0, "明天": 1, "后天": 2}
_RELATIVE = (
    rf"\b(?:(?P<next>next|this|coming) )?(?P<weekday>{'|'.join(_WEEKDAYS)})\b"
    rf"|(?P<next_zh>下个?|这个?|本)?(?:周|星期)(?P<weekday_zh>[{_WEEKDAYS_ZH}天])"
    r"|\b(?:the )?end of (?:the |this |(?P<later>next) )?(?P<end>week|month|quarter|year)\b"
    r"|\bnext (?P<period>week|month|quarter|year)\b"
    rf"|\b(?:in|for)(?: the next| another)? (?P<count>\d{{1,3}}|a|{'|'.join(_NUMBERS)})"
    r" (?P<unit>day|week|month)s?\b"
    r"|(?P<near>\b(?:today|tonight|tomorrow)\b|今天|明天|后天)"
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def local_day(moment: datetime | None = None) -> date:
    """The day of a moment on this machine; by default, today."""
    return (moment or datetime.now(UTC)).astimezone().date()


def day_parse(text: str, today: date | None = None) -> date:
    """Read a day, or refuse it if it is none or could be two. Without a year, it is the next."""
    today, text = today or local_day(), " ".join(normalize("NFKC", text).lower().split())
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    if relative := re.fullmatch(_RELATIVE, text):
        return _counted(relative, today)
    with suppress(ValueError, OverflowError):
        text = re.sub("[年月]", "-", re.sub(r"^(?=\d\d年)", "20", text)).rstrip("日号")
        first, *others = sorted(_readings(text, today))
        if others:
            raise Refusal(
                _("That date could be %(first)s or %(other)s; write it in that form.")
                % {"first": first, "other": others[0]}
            )
        return first
    raise Refusal(_("That is not a date; write it as 2027-03-31, with its month and day."))


def relative_days(text: str, today: date) -> list[tuple[re.Match[str], date]]:
    """Find each phrase such as "next Friday", with the day that it means when said today."""
    return [(found, _counted(found, today)) for found in re.finditer(_RELATIVE, text.lower())]


def _readings(text: str, today: date) -> set[date]:
    """The day with the month first, and with the day first unless the year leads."""
    from dateutil.parser import parse  # late: hooks read no date

    days = set()
    if re.fullmatch(r"\d\d([-/.])\d\d?\1\d\d?", text):  # a short year may lead, too
        with suppress(ValueError):
            days.add(date(*map(int, re.split(r"\D", f"20{text}"))))
    for is_day_first in {False, not re.match(r"\d{4}|\d+-\d+$", text)}:
        # What the text lacks is taken from the default, and so differs between these.
        one, other = (
            parse(text, default=default, dayfirst=is_day_first, ignoretz=True).date()
            for default in map(datetime.fromisoformat, ("2000-01-01", "2004-03-02"))
        )
        if (one.month, one.day) != (other.month, other.day):
            raise ValueError(text)
        if one != other:
            one = one.replace(today.year + ((one.month, one.day) < (today.month, today.day)))
        days.add(one)
    return days


def _counted(found: re.Match[str], today: date) -> date:
    if found["near"]:
        return today + timedelta(_NEAR[found["near"]])
    if found["weekday"]:
        ahead = (_WEEKDAYS.index(found["weekday"]) - today.weekday()) % 7
        # Nobody says "next Friday" of today or tomorrow.
        return today + timedelta(ahead + 7 * (found["next"] == "next" and ahead < 2))
    if found["weekday_zh"]:
        ahead = _WEEKDAYS_ZH.index(found["weekday_zh"].replace("天", "日")) - today.weekday()
        return today + timedelta(ahead + 7 if "下" in (found["next_zh"] or "") else ahead % 7)
    if found["unit"]:
        word = found["count"].replace("a", "one")
        count = int(word) if word.isdecimal() else _NUMBERS.index(word) + 1
        if found["unit"] == "month":
            last = _month_end(today, count)
            return last.replace(day=min(today.day, last.day))
        return today + timedelta(count * (7 if found["unit"] == "week" else 1))
    last = _period_end(today, found["end"] or found["period"])
    if found["period"]:
        return last + timedelta(1)
    return _period_end(last + timedelta(1), found["end"]) if found["later"] else last


def _period_end(day: date, period: str) -> date:
    if period == "week":
        return day + timedelta(6 - day.weekday())
    return _month_end(day, -day.month % _MONTHS_IN[period])


def _month_end(day: date, months_later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, monthrange(year, month + 1)[1])
