"""A day is read as people write it, and never guessed."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.errors import Refusal
from base.text.days import day_parse, relative_days

THURSDAY = date(2026, 12, 31)


def test_every_spelling_of_a_day_is_that_day():
    for text in (
        *("2027-03-04", " 2027/3/4 ", "2027.03.04", "20270304", "4 March 2027", "MAR 4, 2027"),
        *("March 4th", "2027年3月4日", "3月4号", "2027-03-04T23:30:00Z", "2027-03-04 00:00:00"),
    ):
        assert day_parse(text, THURSDAY) == date(2027, 3, 4), text
    for text in ("25/03/2027", "3/25/27", "25.03.2027"):
        assert day_parse(text, THURSDAY) == date(2027, 3, 25), text


def test_a_day_that_could_be_two_names_both():
    with pytest.raises(Refusal, match="2027-03-04 or 2027-04-03"):
        day_parse("03/04/2027")


def test_what_is_no_day_is_refused():
    for text in ("soon", "2027", "March 2027", "2027-02-30", "12", "10:30", "9" * 40):
        with pytest.raises(Refusal, match="not a date"):
            day_parse(text)


def test_a_relative_day_is_counted_from_today():
    for text, day in {
        "next Friday": "2027-01-08",
        "this Friday": "2027-01-01",
        "next Saturday": "2027-01-02",
        "next Thursday": "2027-01-07",
        "Thursday": "2026-12-31",
        "tomorrow": "2027-01-01",
        "for two weeks": "2027-01-14",
        "in 2 months": "2027-02-28",
        "for a day": "2027-01-01",
        "next week": "2027-01-04",
        "the end of the month": "2026-12-31",
        "end of next quarter": "2027-03-31",
        "下周五": "2027-01-08",
    }.items():
        assert str(day_parse(text, THURSDAY)) == day, text
        assert [str(d) for _, d in relative_days(f"Frozen: {text}.", THURSDAY)] == [day]


@given(st.dates(date(1000, 1, 1)))
def test_the_stored_form_is_read_as_itself(day):
    assert day_parse(day.isoformat()) == day


@pytest.mark.parametrize("text", ["27年3月31日", "２０２７－０３－３１", "2027\u201303\u201331"])
def test_a_day_is_read_as_other_keyboards_write_it(text):
    assert day_parse(text) == date(2027, 3, 31)


@pytest.mark.parametrize("text", ["27-03-31", "31/03/27"])
def test_a_short_year_that_could_be_the_day_is_not_guessed(text):
    with pytest.raises(Refusal, match="2027-03-31 or 2031-03-27"):
        day_parse(text)
