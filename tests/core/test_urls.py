import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.core.urls import checked_url, file_name, redact, redact_error, split_url
from adnoun.settings import parse_settings

MARKS = st.text("/@?#:% '\"[]()<>\\&=é", max_size=4)


@given(MARKS, MARKS, st.sampled_from(["", "12"]), st.sampled_from(["127.0.0.1:8080", "texts.example.org"]))
def test_a_password_is_refused_or_hidden_whatever_it_holds(first, second, digits, host):
    url = f"http://reader:{digits}{first}SEK{second}RET@{host}/a.csv"
    try:
        settings = parse_settings({"counts": {"sources": url}})
    except UserError as error:
        shown = str(error)
        assert set(first + second) & set("/?#")
        assert "write / as %2F" in shown
    else:
        shown = json.dumps(settings.public()) + repr(settings) + redact(f"Cannot read {url}: no.")
        assert settings.public()["counts"]["sources"] == [f"http://{host}/a.csv"]
    assert "SEK" not in shown
    assert "RET" not in shown


@given(MARKS)
def test_a_token_is_hidden_even_where_a_library_quotes_only_the_path(marks):
    url = checked_url(f"https://example.org/1850.txt?token=SEK{marks}RET&date=20260104")
    assert file_name(url) == "1850.txt"
    assert redact(f"Cannot read {url}: no.") == "Cannot read https://example.org/1850.txt: no."
    assert redact(f"url: /1850.txt{split_url(url).query} (refused)") == "url: /1850.txt (refused)"


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/@reader/a.txt",
        "https://example.org:8443/texts@1.2/a@b.txt",
        "http://127.0.0.1:8080/me@example.org/a.txt",
        "http://[::1]:8080/a@b.txt",
        "s3://bucket/me@example.org/185?.txt",
        "sqlite:////home/me@example.org/mlflow.db",
        "/texts/what?a=b@c.txt",
    ],
)
def test_a_location_without_credentials_is_left_alone(url):
    assert checked_url(url) == redact(url) == url


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:SE/KRET@127.0.0.1:8080/a.csv",
        "http://127.0.0.1:12/KRET@127.0.0.1:8080/a.csv",
        "https://first.last:12/KRET@example.org/a.csv",
        "https://SE/KRET@example.org/a.csv",
        "s3://key:SE/KRET@bucket/work",
        "s3://key:SEKRET@bucket/work",
    ],
)
def test_an_unusable_login_is_refused_without_being_repeated(url):
    with pytest.raises(UserError) as raised:
        parse_settings({"workspace": url, "corpus": {"sources": "."}})
    assert "KRET" not in str(raised.value) + redact(f"Cannot use {url}.")


def test_a_bare_password_is_taken_out_of_a_librarys_error():
    assert redact_error("wrong password a/b-c", "postgresql://me:a%2Fb-c@host/db") == "wrong password ***"


def test_file_names():
    assert file_name("https://example.org/my%20novel.txt?next=/a/b.zip#top") == "my novel.txt"
    assert file_name("s3://bucket/why%20not?.txt") == file_name("/texts/why%20not?.txt") == "why%20not?.txt"
