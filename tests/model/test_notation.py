import re
from datetime import UTC, date, datetime, timedelta, timezone
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.errors import Unusable
from whenabouts.model import calendars, zones
from whenabouts.model.notation import VALUE_PATTERN, parse_value, value_text
from whenabouts.model.units import DAY, HOUR, MINUTE
from whenabouts.model.values import Duration, Number

PERIODS = {
    "1066 CE": ("1066-01-01", "1066-12-31"),
    "AD 79": ("0079-01-01", "0079-12-31"),
    "1 BCE": ("0000-01-01", "0000-12-31"),
    "664 B.C.": ("-0663-01-01", "-0663-12-31"),
    "2450 cal BP": ("-0500-01-01", "-0500-12-31"),
    "50,000 BP": ("-48050-01-01", "-48050-12-31"),
    "11.7 ka": ("-9750-01-01", "-9750-12-31"),
    "1850s": ("1850-01-01", "1859-12-31"),
    "440s BCE": ("-0448-01-01", "-0439-12-31"),
    "19XX": ("1900-01-01", "1999-12-31"),
    "12th century": ("1101-01-01", "1200-12-31"),
    "5th century BC": ("-0499-01-01", "-0400-12-31"),
    "66 Ma": ("-65998050-01-01", "-65998050-12-31"),
    "late 13th century": ("1268-01-01", "1300-12-31"),
    "the early 5th century BC": ("-0499-01-01", "-0467-12-31"),
    "mid-1850s": ("1853-01-01", "1856-12-31"),
    "Spring 1851": ("1851-03-01", "1851-05-31"),
    "Q4 2024": ("2024-10-01", "2024-12-31"),
    "March 1851": ("1851-03-01", "1851-03-31"),
    "2004-02-XX": ("2004-02-01", "2004-02-29"),
    "2001-24": ("2001-12-01", "2002-02-28"),
    "1964/2008-06": ("1964-01-01", "2008-06-30"),
    "[1964..2008]": ("1964-01-01", "2008-12-31"),
    "2020-W53": ("2020-12-28", "2021-01-03"),
    "Y170000002": ("+170000002-01-01", "+170000002-12-31"),
    "-0043-03-15": ("-0043-03-15",) * 2,
    "23 APR 1564": ("1564-04-23",) * 2,
    "April 23rd, 1564": ("1564-04-23",) * 2,
    "25/04/2020": ("2020-04-25",) * 2,
    "11 FEB 1731/32": ("1732-02-11",) * 2,
    "@#DJULIAN@ 5 OCT 1582": ("1582-10-15",) * 2,
    "29 Feb 1700 Julian": ("1700-03-11",) * 2,
}
LENGTHS = {
    "1h30m": (90, "minutes"),
    "PT90M": (90, "minutes"),
    "1 hour 30 minutes": (90, "minutes"),
    "52y 3m": (627, "months"),
    "P2W": (2, "weeks"),
    "-0.1 s": (Fraction(-1, 10), "seconds"),
    "3 µs": (3, "microseconds"),
}
REFUSED = {
    "2023-02-30": "does not exist",
    "29 Feb 1900": "Julian",
    "2023-13-01": "no month 13",
    "03/04/2020": "4 March 2020 or 3 April 2020",
    "13/04/20": "ambiguous",
    "12 Mar 85": "ambiguous",
    "0 BCE": "no year 0",
    "24:01": "does not exist",
    "13:00 pm": "does not exist",
    "09:00 CST": "ambiguous",
    "2024-01-01T09:00 Europe/Atlantis": "no time zone",
    "12:00:00.1234567891": "nanosecond",
    "30m1h": "large to small",
    "1e999999999": "out of range",
    "1 Feb 1731/35": "dual year",
}


@pytest.mark.parametrize("text", PERIODS)
def test_a_period_has_these_first_and_last_days(text):
    moment = parse_value(text)
    days = (moment.start // DAY, moment.end // DAY - 1)
    assert tuple(calendars.iso_date(*calendars.civil(day)) for day in days) == PERIODS[text]


@pytest.mark.parametrize("text", LENGTHS)
def test_durations_are_exact(text):
    assert parse_value(text) == Duration(*LENGTHS[text])


@pytest.mark.parametrize("text", REFUSED)
def test_a_near_value_is_explained(text):
    with pytest.raises(Unusable, match=REFUSED[text]):
        parse_value(text)


@pytest.mark.parametrize("after", ["", " and 5", " +- 3", ", 4)", " on ship", " to 7", " # 1 h"])
def test_the_pattern_finds_where_each_value_ends(after):
    pattern = re.compile(VALUE_PATTERN)
    assert pattern.groups == 0
    for text in (*PERIODS, *LENGTHS, *REFUSED, "12", "c. 1200", "11:40pm", "07:15+01:00"):
        assert pattern.match(text + after)[0] == text


def test_times_of_day():
    assert parse_value("11:40pm").start == 23 * HOUR + 40 * MINUTE
    assert parse_value("12 am").start == 0
    assert parse_value("00:00:00.000000001").end == 1


@pytest.mark.parametrize("text", ["c. 1200", "ABT 1850", "circa 44 BCE", "1984~", "about 3 h"])
def test_approximate_values(text):
    assert parse_value(text).circa
    assert parse_value(value_text(parse_value(text))) == parse_value(text)


@given(st.integers(-(10**20), 10**20), st.integers(0, 12), st.sampled_from(["", "days", "years"]))
def test_numbers_and_durations_survive_printing(digits, places, unit):
    amount = Fraction(digits, 10**places)
    value = Duration(amount, unit) if unit else Number(amount)
    assert parse_value(value_text(value)) == value


@given(st.dates(), st.integers(-200, 200))
def test_day_numbers_agree_with_datetime_in_every_cycle(day, cycles):
    parts = (day.year + 400 * cycles, day.month, day.day)
    number = day.toordinal() + calendars.CYCLE * cycles
    assert calendars.day_number(*parts) == number
    assert calendars.civil(number) == parts
    assert calendars.day_number(*calendars.civil(number, julian=True), julian=True) == number


@given(
    st.dates(date(1000, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%G-W%V-%u"])
)
def test_dates_agree_with_datetime(day, style):
    assert parse_value(day.strftime(style)).start == day.toordinal() * DAY


@given(st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1)), st.integers(-840, 840))
def test_zoned_times_agree_with_datetime(time, minutes):
    time = time.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    moment = parse_value(time.isoformat())
    elapsed = (time - datetime(1, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)
    assert zones.to_universal(moment.start, moment.zone) == DAY + 1000 * elapsed
