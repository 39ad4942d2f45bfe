import pytest

from support.corpora import pairs_of


def tei(body, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader><text>{body}</text></TEI>'
    )


SPELLINGS_OF_OLD = [
    "<choice><orig>olde</orig><reg>old</reg></choice>",
    "<choice>\n<seg>old</seg>\n<seg>cold</seg>\n</choice>",
    "<app><rdg>old</rdg><rdg>cold</rdg></app>",
    "<app><rdg>cold</rdg><lem>old</lem></app>",
    "<app><rdgGrp><rdg>old</rdg></rdgGrp></app>",
    "o<del>r</del>ld",
    "o<subst>\n<del>r</del>\n<add>l</add>\n</subst>d",
    'o-\n<lb break="no"/>ld',
    'o<g ref="char:EOLhyphen"/>\n<pb n="2"/>\nld',
    "old<note>A <p>long note</p></note>",
]


@pytest.mark.parametrize("old", SPELLINGS_OF_OLD)
@pytest.mark.parametrize(
    "line", ["<p>An {} mill</p>", '<s><w pos="DT">An</w><w pos="JJ">{}</w><w pos="NN">mill</w></s>']
)
def test_one_reading_counts(read, old, line):
    (row,) = read("a.xml", tei(line.format(old)))
    assert (row["text"], pairs_of([row])) == ("An old mill", ["old mill"])


def test_a_speech_in_verse_with_lost_letters(read):
    gap = '<gap extent="2 letters">\n<desc>••</desc>\n</gap>'
    speech = f"<sp><speaker>Old Man.</speaker><l>I see a cold</l><l>wind, a great le{gap}er.</l></sp>"
    (row,) = read("a.xml", tei(speech))
    assert (row["text"], pairs_of([row])) == ("I see a cold wind, a great […].", ["cold wind"])


def test_parlamint(read):
    words = (
        '<w lemma="old" pos="Agp" msd="UPosTag=ADJ|Degree=Pos">old</w>'
        '<w>mill\'s<w norm="mill" lemma="mill" msd="UPosTag=NOUN"/><w norm="is" msd="UPosTag=AUX"/></w>'
        '<linkGrp><link ana="ud-syn:amod"/></linkGrp>'
    )
    (row,) = read("a.xml", tei(f"<u><seg><s>{words}</s></seg></u>"))
    assert (row["tags"], pairs_of([row])) == (["ADJ", "NOUN", "AUX"], ["old mill"])


EDITION = "<sourceDesc><bibl><date>1990</date></bibl></sourceDesc>"


@pytest.mark.parametrize(
    ("header", "year"),
    [
        (
            EDITION + '<correspAction type="received"><date when="1851"/></correspAction>'
            '<correspAction type="sent"><date when="1850-12-30"/></correspAction>',
            1850,
        ),
        (EDITION + '<correspAction type="sent"/>', None),
        (
            "<sourceDesc><acquisition><date>1920</date></acquisition><origDate "
            'notBefore="1650" notAfter="1655"/>'
            "</sourceDesc>",
            1650,
        ),
        (EDITION + '<origDate notBefore="1400" notAfter="1500"/>', None),
        ("<sourceDesc><acquisition><date>1920</date></acquisition></sourceDesc>", None),
        (
            '<sourceDesc><date type="publication">1922</date><date '
            'type="firstPublication">1903</date></sourceDesc>',
            1903,
        ),
        (
            "<sourceDesc><bibl><author><date>1667</date></author><date>1706 "
            "[1705]</date></bibl></sourceDesc>",
            1706,
        ),
        ('<sourceDesc><bibl type="digitalSource"><date>2005</date></bibl></sourceDesc>', None),
    ],
)
def test_the_year_is_that_of_the_text(read, header, year):
    assert read("a.xml", tei("<p>Yes.</p>", header))[0]["year"] == year


def test_a_corpus_header_dates_the_texts_that_have_no_date(read):
    texts = tei("<p>Yes.</p>", '<creation><date when="1860"/></creation>') + tei("<p>No.</p>")
    content = f"<teiCorpus><teiHeader><creation><date>1850</date></creation></teiHeader>{texts}</teiCorpus>"
    assert [row["year"] for row in read("a.xml", content)] == [1860, 1850]
