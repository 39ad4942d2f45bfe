import json

import pytest

from adnoun.api import Results
from adnoun.report.page import build_page


def test_the_turn_is_found_and_the_intervals_hold_the_truth(turns, command):
    usage = json.loads(command(turns, "history", "hot", "water", "--json")[1])["usage"]
    assert (usage["change"]["changed"], usage["change"]["turn"]) == (True, 1850)
    assert [(row["period"], row["uses"]) for row in usage["periods"]] == [
        (y, 14) for y in range(1820, 1880, 10)
    ]
    for row in usage["periods"]:
        assert row["low"] <= (2 if row["period"] < 1850 else 12) / 14 <= row["high"]
        assert row["evidence"] == "enough"
    assert usage["first_uses"][0]["year"] == 1820 and " in" in usage["first_uses"][0]["text"]
    assert "turning in the 1850s" in command(turns, "history", "hot water")[1]


def test_a_steady_phrase_has_no_turn_and_a_rare_one_too_little_evidence(turns, command):
    history = Results(turns).history("spill the beans")
    assert (history.count, history.usage.change.changed) == (84, False)
    assert all(each.low <= 0.5 <= each.high for each in history.usage.periods)
    assert command(turns, "history", "red tape")[1].count("too little evidence") == 2


def test_a_phrase_that_was_not_studied_is_read_on_request(turns, command):
    assert Results(turns).history("pull someone's leg").usage.periods[0].labelled == 1
    [use] = Results(turns).examples("pull someone's leg", label=True).examples
    assert use.text[use.start : use.end] == "pulling her leg"
    assert use.literal == pytest.approx(Results(turns).detect("pull someone's leg", use.text).literal)
    assert Results(turns).examples("pull someone's leg").examples[0].label is None
    assert command(turns, "history", "kick", "the", "bucket")[0] == 2


def test_uses_that_the_encoder_skipped_are_marked_and_can_be_read(addresses, command):
    before, after = (
        Results(addresses).examples("public debt", 60, label=ask).examples for ask in (False, True)
    )
    assert {use.by_encoder for use in before} == {True, False}
    assert all(use.by_encoder for use in after)
    assert [new == old for old, new in zip(before, after, strict=True)] == [use.by_encoder for use in before]
    assert "Not read by the encoder" in command(addresses, "examples", "public debt", "--limit", 60)[1]


def test_the_chart_and_the_report_show_the_turn(turns):
    chart = Results(turns).chart("figurative", "hot", "water")
    stored = Results(turns).arrow("phrase_periods", phrase="hot water").sort_by("period")
    assert chart.data["figurative"].to_pylist() == pytest.approx(stored["figurative"].to_pylist())
    page = build_page(turns)
    for text in (
        "The figurative share of 1 phrase changed.",
        "Figurative uses of “hot water”",
        "roberta-base",
    ):
        assert text in page
