import io
import tarfile
import zipfile

import pytest

from adnoun.core.errors import UserError
from adnoun.counts import vocabulary
from adnoun.counts.vocabulary import Vocabulary, wordnet
from support.web import serving

NOTICE = "  1 A notice.\n  2 WordNet 3.0 Copyright, in a test's words.\n"
DATA = {
    "data.noun": NOTICE
    + "00000001 03 n 02 Sea_Air 0 breeze 0 000 | a gloss\n00000002 15 n 01 St._Ives 0 000 | a town\n"
    + "00000003 06 n 0a .22 0 000 | a calibre\n"
    + "00000004 03 n 01 air 0 000 | x\n00000005 03 n 01 air 1 000 | y\n",
    "data.adj": NOTICE + "00000001 00 a 01 afloat(p) 0 000 | x\n00000002 00 s 02 humid 0 damp 0 000 | y\n",
}
EXPECTED = Vocabulary(frozenset({"sea_air", "st", "air"}), frozenset({"afloat", "humid"}))


@pytest.fixture
def nothing_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "SYSTEM_FOLDERS", ())
    monkeypatch.setattr(vocabulary, "NLTK_FOLDERS", ())
    monkeypatch.setattr(vocabulary, "WORDNET_URL", str(tmp_path / "never-downloaded"))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setenv("ADNOUN_CACHE", str(tmp_path / "cache"))


def folder_of(path, data=DATA):
    path.mkdir(parents=True)
    for name, text in data.items():
        (path / name).write_text(text)
    return path


def test_first_lemmas_from_a_path(tmp_path):
    folder_of(tmp_path / "WordNet" / "dict")
    assert wordnet(str(tmp_path / "WordNet")) == EXPECTED


def test_nltks_zip_is_found_and_another_version_passed_over(tmp_path, monkeypatch, nothing_installed):
    newer = folder_of(tmp_path / "newer", {name: text.replace("3.0", "3.1") for name, text in DATA.items()})
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora" / "wordnet.zip", "w") as archive:
        for name, text in DATA.items():
            archive.writestr(f"wordnet/{name}", text)
    monkeypatch.setenv("WNSEARCHDIR", str(newer))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    assert wordnet() == EXPECTED
    with pytest.raises(UserError, match=r"data\.noun is not from WordNet 3\.0"):
        wordnet(str(newer))


def test_one_download_serves_later_runs_offline(tmp_path, monkeypatch, nothing_installed):
    with tarfile.open(tmp_path / "WordNet-3.0.tar.gz", "w:gz") as archive:
        for name, text in DATA.items():
            entry = tarfile.TarInfo(f"WordNet-3.0/dict/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    with serving() as site:
        site.files["WordNet-3.0.tar.gz"] = (tmp_path / "WordNet-3.0.tar.gz").read_bytes()
        monkeypatch.setattr(vocabulary, "WORDNET_URL", f"{site.url}/gone.tar.gz")
        with pytest.raises(UserError, match=r"not installed, and downloading it failed.*counts\.wordnet"):
            wordnet()
        monkeypatch.setattr(vocabulary, "WORDNET_URL", f"{site.url}/WordNet-3.0.tar.gz")
        assert wordnet() == EXPECTED
    assert wordnet() == EXPECTED


def test_a_path_without_wordnet(tmp_path):
    with pytest.raises(UserError, match="lacks WordNet's files"):
        wordnet(str(folder_of(tmp_path / "other", {"index.noun": ""})))


def test_an_installed_copy_gives_the_papers_words(shared, installed_wordnet):
    nouns, adjectives = (
        (shared / "chaining" / name).read_text().split() for name in ("nouns.txt", "adjectives.txt")
    )
    assert (len(installed_wordnet.nouns), len(installed_wordnet.adjectives)) == (67_176, 14_003)
    assert installed_wordnet == Vocabulary(frozenset(nouns), frozenset(adjectives))
