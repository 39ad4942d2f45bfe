import json
import zipfile
from collections import Counter

import pytest

from adnoun.core.errors import UserError
from adnoun.corpus.dating import Dating
from adnoun.corpus.name_years import NameYears
from adnoun.settings.corpus import CorpusSettings
from support.corpora import read_corpus
from support.documents import as_epub, as_html, in_gutenberg_wrapper

TEXT = "The old house fell."


def years(folder, names, table=None, **options):
    for name in names:
        (folder / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "texts" / name).write_text(TEXT)
    if table:
        (folder / "m.csv").write_text(table)
        options["metadata"] = str(folder / "m.csv")
    rows = read_corpus(folder / "texts", **options)
    found = {row["label"].removeprefix(f"{folder}/texts/"): row["year"] for row in rows}
    return [found[name] for name in names]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("1850.txt", [1850]),
        ("1850_03_01 letter.txt", [1850]),
        ("washington-1790.txt", [1790]),
        ("Austen1818.txt.gz", [1818]),
        ("b_18600102.txt", [1860]),
        ("1850s/x.txt", [1850]),
        ("1850-1859/x.txt", [1850]),
        ("1850s/1853_x.txt", [1853]),
        ("1800s/1850/1853.txt", [1853]),
        ("1800-1849/x_1823.txt", [1823]),
        ("fic_1850_1875.txt", [1850]),
        ("Letters [2021 edition]/1850/anne.txt", [1850]),
        ("Letters (2021)/1850/anne.txt", [1850]),
        ("Emma (1815)/chapter 1.txt", [1815]),
        ("pg1661_1892.txt", [1892]),
        ("pg1661.txt", []),
        ("1661-0.txt", []),
        ("1661-h/1661-h.htm", []),
        ("wsj_1850.mrg", []),
        ("A1850.xml", []),
        ("2097.txt", []),
        ("550e8400-e29b-1954-a716-446655440000.txt", []),
        ("orwell_1984_1949.txt", [1949, 1984]),
        ("1860/1875.txt", [1860, 1875]),
        ("1800-1849/x.txt", [1800, 1849]),
    ],
)
def test_the_years_that_a_path_may_mean(path, expected):
    assert NameYears.among([path]).of(path) == (expected, False)


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["1850.txt", "1860.txt", "0001.txt", "note_0001.txt"], {}, [1850, 1860, None, None]),
        (["abc_0001.txt", "abc_1850.txt", "1850.txt"], {}, [None, None, 1850]),
        (["1850/0001.txt", "1850/0002.txt", "1850/1400.txt"], {}, [1850, 1850, 1850]),
        (["1850-n1999.txt"], {"year_pattern": r"n(\d{4})"}, [1999]),
        (["1850.txt"], {"year_pattern": ""}, [None]),
    ],
)
def test_names_are_judged_beside_each_other(tmp_path, names, options, expected):
    assert years(tmp_path, names, **options) == expected


def test_two_possible_years_stop_the_run_and_each_cure_works(tmp_path):
    names = ["a_1984_1949.txt", "b_1812_1853.txt", "c_1900.txt"]
    with pytest.raises(UserError, match=r"a_1984_1949.txt: 1949 or 1984\n  b_1812_1853.txt: 1812 or 1853\n"):
        years(tmp_path, names)
    assert years(tmp_path, names, year_pattern=r"(\d{4})\.txt") == [1949, 1853, 1900]
    assert years(tmp_path, names, "file,year\na_1984_1949,1949\nb_1812_1853,1853\n") == [1949, 1853, 1900]


def test_a_series_that_is_mostly_years_is_real_doubt(tmp_path):
    with pytest.raises(UserError, match="1400, or a serial number"):
        years(tmp_path, [f"t_{number}.txt" for number in range(1398, 1404)])


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,file,year\n1,2.txt,1700\n2,1.txt,1600\n", [1600, 1700, 1999]),
        ("id,year\n1,1600\n", [1600, None, 1999]),
        ("path,Year of publication\n./texts/1.txt,1600\nother/2.txt,1700\n", [1600, None, 1999]),
        ("file,author birth year,letter_date\nC:\\mine\\x\\y 1999.txt,1570,1 May 1600\n", [None, None, 1600]),
        ("file,published,first published\n1,1900,1600\n", [1600, None, 1999]),
        ("file,published,written\n1,1900,May 1600\n2,1700,by hand\n", [1600, 1700, 1999]),
        ("file,year\n1,1600\ny 1999.txt,unknown\n", [1600, None, None]),
        ("file,genre\ny 1999.txt,letter\n", [None, None, 1999]),
    ],
)
def test_the_metadata_table(tmp_path, table, expected):
    assert years(tmp_path, ["1.txt", "2.txt", "x/y 1999.txt"], table) == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,year\nch1,1600\n", "line 2: this row fits two files, a/ch1.txt and b/ch1.txt"),
        ("file,play year,book year\na/ch1,1600,1623\n", "line 2: 'play year' or 'book year' may date"),
    ],
)
def test_a_table_that_leaves_the_year_open(tmp_path, table, message):
    with pytest.raises(UserError, match=message):
        years(tmp_path, ["a/ch1.txt", "b/ch1.txt"], table)


def test_origins_languages_and_undated_files_are_recorded(tmp_path):
    (tmp_path / "m.csv").write_text("file,year,language\na,1600,English\n")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.txt", TEXT)
        archive.writestr("b_1999_2000.txt", f"---\ndate: 1700-03-01\n---\n{TEXT}")
        archive.writestr("c_1800.txt", TEXT)
        archive.writestr("d.txt", TEXT)
    counts = Counter()
    rows = read_corpus(tmp_path / "all.zip", counts, metadata=str(tmp_path / "m.csv"))
    assert [(row["year"], row["year_origin"]) for row in rows] == [
        (1600, "metadata table"), (1700, "document"), (1800, "file name"), (None, ""),
    ]  # fmt: skip
    assert counts["undated files"] == counts["undated file d.txt"] == 1


def test_records_are_not_dated_by_the_name_of_their_file(read):
    table = f"Publication,Publication Date,Text\nThe Times,1850-03-01,{TEXT}\nPunch,,{TEXT}\n"
    assert [row["year"] for row in read("reviews_2023.csv", table)] == [1850, None]
    record = {"text": TEXT, "publication": "Punch", "crawl_date": "2020-01-01"}
    assert [row["year"] for row in read("1850.jsonl", json.dumps(record))] == [1850]


@pytest.mark.parametrize(
    ("name", "content", "year"),
    [
        ("1661.txt", in_gutenberg_wrapper(TEXT), None),
        ("1850.epub", as_epub(TEXT, metadata="<dc:date>2008-06-05</dc:date>"), 1850),
        ("a.epub", as_epub(TEXT, metadata="<dc:date>1851</dc:date>"), 1851),
        ("a.epub", as_epub(TEXT, metadata='<dc:date opf:event="original-publication">1995</dc:date>'), 1995),
        ("a.html", as_html(TEXT, head='<meta name="dcterms.created" content="2008-06-05"/>'), None),
        (
            "a.html",
            as_html(TEXT, head='<meta property="article:published_time" content="2015-06-05"/>'),
            2015,
        ),
    ],
    ids=range(6),
)
def test_the_date_of_an_e_book_is_not_that_of_its_text(read, name, content, year):
    assert [row["year"] for row in read(name, content)] == [year]


def test_names_in_doubt_are_known_before_any_file_is_read():
    assert Dating.prepare(CorpusSettings(), ["1850.txt", "1860/1875.txt"]).in_doubt == [
        "1860/1875.txt: 1860 or 1875"
    ]


def test_rows_for_the_records_of_one_file(tmp_path, read):
    (tmp_path / "m.csv").write_text("id,file,year\na,all.jsonl,1600\nb,all.jsonl,1700\n")
    records = "\n".join(json.dumps({"id": name, "text": TEXT}) for name in "abc")
    rows = read("all.jsonl", records, metadata=str(tmp_path / "m.csv"))
    assert [row["year"] for row in rows] == [1600, 1700, None]
