from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.core.years import parse_year, year_in_header

SPELLINGS = ["%Y", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%Y-%m"]
TIMES = ["%Y-%m-%dT23:30:00.1234-0500", "%a, %d %b %Y 10:00:00 +0100", "%Y-%m-%d 10:00Z", "%Y%m%dT101010Z"]


@given(st.dates(date(1000, 1, 1), date(2100, 1, 1)), st.sampled_from(SPELLINGS + TIMES))
def test_every_spelling_of_a_date(day, spelling):
    assert parse_year(day.strftime(spelling)) == day.year


@pytest.mark.parametrize(
    "text", [" 1850 ", "1850.0", "1.85E+03", "1,850", "1850s", "c. 1850", "1850-1859", "１８５０"]
)
def test_other_ways_to_type_a_year(text):
    assert parse_year(text) == 1850


@pytest.mark.parametrize(
    "text", ["", "n/a", "85", "31/01/24", "45322", "1850.5", "1850.25", "-1850", "1850-1900", "1200 BC"]
)
def test_no_guess_where_no_one_year_is_named(text):
    with pytest.raises(UserError):
        parse_year(text)


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("1706 [1705]", "1706"),
        ("ca. 1749-52", "1749"),
        ("1800-12-25", "1800"),
        ("1746-71", "unknown"),
        ("n.d.", ""),
    ],
)
def test_dates_as_cataloguers_write_them(text, year):
    assert year_in_header(text) == year
