"""Tag sets and tagged formats as they are distributed."""

from collections import Counter

import pytest

from adnoun.core.errors import UserError
from support.corpora import pairs_of, read_corpus

# NLTK calls pyparsing by its old names.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def columns(*rows):
    return "".join((row if row.startswith(("<", "#")) else row.replace(" ", "\t")) + "\n" for row in rows)


FILES = {
    "brown": (
        "\tThe/at old/jj man's/nn$ Grand/jj-tl Jury/nn-tl wasn't/bedz* in/in New/jj-tl York/np-tl ./.",
        "The old man's Grand Jury wasn't in New York.",
        ["old man", "grand jury"],
    ),
    "old.psd": (
        "( (CODE <P_1>))\n( (IP-MAT (NP-SBJ *con*) (C 0) (NP (D +te) (ADJ $good) (CODE {TEXT:god}) "
        "(ADJ+N gentleman)) (ADJP (ADJ (ADJ21 a) (ADJ22 live))) (PRO+N himself) (. .)) (ID A,1.1))",
        "þe good gentleman alive himself.",
        ["good gentleman"],
    ),
    "old.pos": (
        "<P_1>/CODE\n\nMy/PRO$\ngood/ADJ\nLord/N\nhath/HVP\n./.\nA,1.1/ID\n",
        "My good Lord hath.",
        ["good lord"],
    ),
    "wsj.pos": (
        "*x* Copyright *x*\n=====\n\nSpeakerA1/SYM ./.\n[ Old/JJ ]\n\n[ Friends/NNS "
        "]\n,/,\n[ Ann/NNP ]\n./.\n",
        "Old Friends, Ann.",
        ["old friend"],
    ),
    "ditto.txt": (
        "An_AT1 up_JJ31 to_JJ32 date_JJ33 report_NN1 in_RR21 general_RR22 terms_NN2 ._.",
        "An up to date report in general terms.",
        ["up-to-date report"],
    ),
    "clmet.txt": (
        "<id>1</id>\n<year>1751</year>\n<text>\n<p>An_DT old_JJ mill_NN ._.</p>\n</text>",
        "An old mill.",
        ["old mill"],
    ),
    "stts.vrt": (
        columns(
            "Der ART die",
            "alte ADJA alt",
            "Mann NN Mann",
            "trinkt VVFIN trinken",
            "schnell ADJD schnell",
            "Wein NN Wein",
            ". $. .",
        ),
        "Der alte Mann trinkt schnell Wein.",
        ["alt mann"],
    ),
    "french.txt": (
        columns(
            "La DET:ART le",
            "petite ADJ petit",
            "maison NOM maison",
            "de PRP de",
            "Paul NAM Paul",
            "dort VER:pres dormir",
            ". SENT .",
        ),
        "La petite maison de Paul dort.",
        ["petit maison"],
    ),
    "coha.txt": (
        columns("@@7  ", "An a at1", "old old jj", "mill \0 nn1", ". . y"),
        "An old mill.",
        ["old mill"],
    ),
    "x.conll": (
        columns("1 An a D DT _ 3 NMOD _ _", "2 old old J JJ _ 3 NMOD _ _", "3 mill mill N NN _ 0 ROOT _ _"),
        "An old mill",
        ["old mill"],
    ),
    "plus.conllup": (
        columns("# global.columns = ID FORM UPOS NER", "1 old ADJ O", "2 mill NOUN O"),
        "old mill",
        ["old mill"],
    ),
    "smile.mrg": (
        r"(S (NP (JJ good) (NN news)) (SYM :\)) (NNP New York))",
        "good news:) New York",
        ["good news"],
    ),
    "slash.mrg": (r"(S (NP (JJ good) (NN news)) (SYM \))", "good news \\", ["good news"]),
}


@pytest.mark.parametrize("name", FILES)
def test_a_format_as_it_is_distributed(read, name):
    content, text, pairs = FILES[name]
    rows = read(name, content)
    assert ([row["text"] for row in rows], pairs_of(rows)) == ([text], pairs)


OWN = [("The", "Td"), ("old", "Afp"), ("mills", "Ncnp"), ("of", "Sp"), ("old", "Afp"), ("Leith", "Np-s")] * 5


@pytest.mark.parametrize(
    ("name", "word", "whole"),
    [
        ("a.vrt", "{1}\t{2}\n", "{}"),
        ("a.txt", "{1}/{2} ", "{}"),
        ("a.conll", "{0}\t{1}\t_\t_\t{2}\t_\t_\t_\t_\t_\n", "{}"),
        ("a.mrg", "({2} {1})", "(S {})"),
        ("a.xml", '<w ana="#{2}">{1}</w>', "<TEI><text><s>{}</s></text></TEI>"),
    ],
)
def test_any_other_tags_are_refused_until_they_are_mapped(read, name, word, whole):
    content = whole.format("".join(word.format(at, *token) for at, token in enumerate(OWN, 1)))
    with pytest.raises(UserError, match=f"{name}.*no tag set that adnoun knows.*corpus.tags"):
        read(name, content)
    assert pairs_of(read(name, content, tags={"Afp": "adj", "Nc*": "NOUN"})) == ["old mill"] * 5


@pytest.mark.parametrize("separator", ["_", "\t"])
def test_an_odd_token_is_counted_and_keeps_its_neighbours_apart(read, separator):
    counts = Counter()
    tokens = "An_DT old_JJ mill_NN has_VBZ a_DT red_JJ lonely door_NN ._.".replace("_", separator)
    rows = read("a.txt", tokens.replace(" ", "\n" if separator == "\t" else " "), counts=counts)
    assert (pairs_of(rows), counts["tokens without a tag"]) == (["old mill"], 1)


def test_dates_in_a_vertical_file_are_inherited_until_their_element_ends(read):
    sentence = columns("<s>", "old JJ", "<hi>", "mill NN", "</hi>", "</s>")
    content = (
        f'<volume year="1850">\n<text id="a">\n{sentence}</text>\n<text id="b" date="1 May 1860">\n{sentence}'
        f'</text>\n</volume>\n<text id="c">\n{sentence}</text>\n'
    )
    rows = read("a.vrt", content)
    assert [(row["document"], row["year"], row["text"]) for row in rows] == [
        ("a", 1850, "old mill"),
        ("b", 1860, "old mill"),
        ("c", None, "old mill"),
    ]


def test_conllu_is_dated_by_its_first_comments(read):
    comments = "# date = 1850\n" + "# text = # one # two # three\n" * 50
    assert read("a.conllu", comments + columns("1 Go go VERB _ _ 0 root _ _"))[0]["year"] == 1850


def test_each_letter_has_its_own_year(read):
    tree = (
        "( (METADATA (AUTHOR ANN:FEMALE:_:1532:47) (LETTER {}:E2:{}:COPY)) (IP (ADJ "
        "good) (N will)) (ID A,1))\n"
    )
    rows = read(
        "a.psd", "".join(tree.format(*letter) for letter in [("A_1", 1579), ("A_2", "1593?"), ("A_3", "_")])
    )
    assert [(row["document"], row["year"]) for row in rows] == [("A_1", 1579), ("A_2", 1593), ("A_3", None)]


@pytest.mark.parametrize(
    ("path", "pairs", "years"),
    [("formats/brown-ca01", 83, {None}), ("old/pceec-allen.psd.gz", 144, {1579, 1593})],
)
def test_real_files(shared, path, pairs, years):
    rows = read_corpus(shared / "text" / path)
    assert (len(pairs_of(rows)), {row["year"] for row in rows}) == (pairs, years)
