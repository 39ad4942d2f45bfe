import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import NotEnoughData
from adnoun.core.periods import study_periods


def test_periods_start_at_round_years_and_short_edges_are_flagged():
    periods = study_periods(range(1803, 1825), None, 10)
    assert (periods.starts, periods.partial) == ((1800, 1810, 1820), (1800, 1820))
    assert periods.of(np.array([1809, 1810])).tolist() == [1800, 1810]


def test_years_outside_the_window_play_no_part():
    periods = study_periods([1505, *range(1800, 1900)], (1805, 1844), 20)
    assert (periods.starts, periods.first_year, periods.last_year) == ((1805, 1825), 1805, 1844)
    assert periods.partial == ()


def test_counts_summed_by_decade_are_not_partial():
    assert study_periods([1800, 1810, 1820], None, 10).partial == ()


@pytest.mark.parametrize(
    ("years", "window", "message"),
    [
        ([], None, "no dated"),
        ([1800, 1809], None, "single period, 1800-1809"),
        ([1800, 1820, 1830], None, "no data for 1810"),
        ([1800, 1810], (1900, 1999), "no year in chaining.years"),
    ],
)
def test_data_that_cannot_be_studied_is_explained(years, window, message):
    with pytest.raises(NotEnoughData, match=message):
        study_periods(years, window, 10)


@given(first=st.integers(-500, 2000), span=st.integers(51, 300), length=st.integers(1, 50))
def test_every_year_falls_in_exactly_its_period(first, span, length):
    years = range(first, first + span)
    periods = study_periods(years, None, length)
    for year in years:
        assert [start for start in periods.starts if start <= year < start + length] == [periods.of(year)]


def test_a_gap_advises_the_longest_stretch_and_names_the_stray_source():
    years = {"books.csv": range(1800, 1901, 10), "typo.csv": [2031]}

    def sources_outside(first, last):
        return [name for name, own in years.items() if min(own) < first or max(own) > last]

    with pytest.raises(NotEnoughData, match=r"years = \[1800, 1909\].* 2031, from typo\.csv\."):
        study_periods([*years["books.csv"], 2031], None, 10, sources_outside)
    assert len(study_periods([*years["books.csv"], 2031], (1800, 1909), 10).starts) == 11
