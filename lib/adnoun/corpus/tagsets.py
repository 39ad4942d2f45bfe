"""The tags of each tag set that adnoun knows, and of the setting `corpus.tags`, as Universal ones."""

import re
from collections import Counter
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import get_args

from adnoun.settings.reading import UniversalTag


def _table(**tags_by_universal: str) -> dict[str, str]:
    return {tag: universal for universal, tags in tags_by_universal.items() for tag in tags.split()}


PENN = _table(
    ADJ="JJ JJR JJS AFX",
    ADP="IN RP",
    ADV="RB RBR RBS WRB",
    AUX="MD",
    CCONJ="CC",
    DET="DT PDT WDT",
    INTJ="UH",
    NOUN="NN NNS",
    NUM="CD",
    PART="POS TO",
    PRON="PRP PRP$ WP WP$ EX",
    PROPN="NNP NNPS",
    PUNCT=". , : `` '' \" ( ) -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- HYPH NFP",
    SYM="SYM $ #",
    VERB="VB VBD VBG VBN VBP VBZ",
    X="FW LS ADD GW XX",
)
# TreeTagger's and Sketch Engine's spellings of Penn tags.
_PENN_VARIANTS = _table(
    PROPN="NP NPS NPZ NPSZ",
    NOUN="NNZ NNSZ",
    PRON="PP PP$ PPZ",
    PUNCT="SENT",
    SCONJ="IN/THAT",
    VERB="VV VVD VVG VVN VVP VVZ VH VHD VHG VHN VHP VHZ VD VDD VDG VDN VDP VDZ",
)
_CLAWS5 = _table(
    ADJ="AJ0 AJC AJS",
    ADP="PRF PRP AVP",
    ADV="AV0 AVQ",
    AUX="VM0 " + " ".join(f"V{verb}{form}" for verb in "BDH" for form in "BDGINZ"),
    CCONJ="CJC",
    DET="AT0 DT0 DTQ",
    INTJ="ITJ",
    NOUN="NN0 NN1 NN2",
    NUM="CRD ORD",
    PART="POS TO0 XX0",
    PRON="DPS EX0 PNI PNP PNQ PNX",
    PROPN="NP0",
    PUNCT="PUL PUN PUQ PUR",
    SCONJ="CJS CJT",
    VERB="VVB VVD VVG VVI VVN VVZ",
    X="UNC ZZ0",
)
_CLAWS7 = _table(
    ADJ="JJ JJR JJT JK",
    ADP="IF II IO IW RP RPK",
    ADV="RA REX RG RGQ RGQV RGR RGT RL RR RRQ RRQV RRR RRT RT",
    AUX="VM VMK VB0 VBDR VBDZ VBG VBI VBM VBN VBR VBZ VD0 VDD VDG VDI VDN VDZ VH0 VHD VHG VHI VHN VHZ",
    CCONJ="CC CCB",
    DET="AT AT1 DA DA1 DA2 DAR DAT DB DB2 DD DD1 DD2 DDQ DDQGE DDQV",
    INTJ="UH",
    NOUN="ND1 NN NN1 NN2 NNA NNB NNL1 NNL2 NNT1 NNT2 NNU NNU1 NNU2",
    NUM="MC MC1 MC2 MCGE MCMC MD MF NNO NNO2",
    PART="GE TO XX",
    PRON="APPGE EX PN PN1 PNQO PNQS PNQV PNX1 PPGE PPH1 PPHO1 PPHO2 PPHS1 PPHS2 PPIO1 PPIO2 PPIS1 PPIS2 "
    "PPX1 PPX2 PPY",
    PROPN="NP NP1 NP2 NPD1 NPD2 NPM1 NPM2",
    PUNCT='Y YBL YBR YCOL YCOM YDSH YEX YLIP YQUE YQUO YSCOL YSTP . , : ; ! ? ( ) " - ...',
    SCONJ="BCL CS CSA CSN CST CSW",
    VERB="VV0 VVD VVG VVGK VVI VVN VVNK VVZ",
    X="FO FU FW ZZ1 ZZ2 NULL",
)
_BROWN = _table(
    ADJ="JJ JJR JJS JJT",
    ADP="IN RP",
    ADV="QL QLP RB RBR RBT RN WQL WRB",
    AUX="BE BED BEDZ BEG BEM BEN BER BEZ DO DOD DOZ HV HVD HVG HVN HVZ MD",
    CCONJ="CC",
    DET="ABL ABN ABX AP AT DT DTI DTS DTX WDT",
    INTJ="UH",
    NOUN="NN NNS NR NRS",
    NUM="CD OD",
    PART="TO *",
    PRON="EX PN PP PPL PPLS PPO PPS PPSS WP WPO WPS",
    PROPN="NP NPS",
    SCONJ="CS",
    VERB="VB VBD VBG VBN VBZ",
    X="FW NIL",
)
_PENN_HISTORICAL = _table(
    ADJ="ADJ ADJR ADJS",
    ADP="P RP RPX FOR",
    ADV="ADV ADVR ADVS ALSO ELSE FP WADV WARD",
    AUX="MD MD0 BE BAG BED BEI BEN BEP DO DAG DAN DOD DOI DON DOP HV HAG HAN HVD HVI HVN HVP "
    "BEDI BEDS BEPI BEPS HVDI HVDS HVPI HVPS MDD MDDI MDDS MDP MDPI MDPS",
    CCONJ="CONJ",
    DET="D Q QR QS SUCH OTHER WD",
    INTJ="INTJ",
    NOUN="N NS",
    NUM="NUM ONE",
    PART="NEG TO $",
    PRON="PRO WPRO EX MAN ONES OTHERS",
    PROPN="NPR NPRS NR",
    PUNCT="PUNC",
    SCONJ="C WQ",
    VERB="VB VAG VAN VBD VBI VBN VBP VBDI VBDS VBPI VBPS",
    # A possessive noun has no apostrophe there ("Goddes", "mans"), so its lemma cannot be told.
    X="N$ NS$ FW X XX LS LB CODE ID",
)
_STTS = _table(
    ADJ="ADJA",
    ADP="APPR APPRART APPO APZR PTKVZ",
    # ADJD is an adjective used as an adverb or a predicate. It modifies no noun, even directly before one.
    ADV="ADV ADJD PAV PROAV PROP PWAV",
    AUX="VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP",
    CCONJ="KON KOKOM",
    DET="ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT",
    INTJ="ITJ",
    NOUN="NN",
    NUM="CARD",
    PART="PTKA PTKANT PTKNEG PTKZU",
    PRON="PDS PIS PPER PPOSS PRELS PRF PWS",
    PROPN="NE NNE",
    PUNCT="$. $, $( $[ $LRB $*LRB*",
    SCONJ="KOUI KOUS",
    VERB="VVFIN VVIMP VVINF VVIZU VVPP",
    X="FM TRUNC XY",
)
_TREETAGGER = _table(
    ADJ="ADJ", ADV="ADV", DET="DET", INTJ="INT", NOUN="NOM", NUM="NUM", PRON="PRO", PUNCT="SENT", SYM="SYM",
    VERB="VER", X="ABR",
)  # fmt: skip
_TREETAGGER_SPANISH = _table(
    ADJ="ADJ",
    ADP="PREP PAL PDEL PREP/DEL",
    ADV="ADV",
    CCONJ="CC CCAD CCNEG",
    DET="ART DM QU",
    INTJ="ITJN",
    NOUN="NC NMEA NMON",
    NUM="CARD ORD",
    PART="NEG",
    PRON="INT PPC PPO PPX REL SE",
    PROPN="NP ACRNM",
    PUNCT="BACKSLASH CM COLON DASH DOTS FS LP QT RP SEMICOLON SLASH",
    SCONJ="CQUE CSUBF CSUBI CSUBX",
    SYM="SYM PERCT",
    VERB=" ".join(f"V{verb}{form}" for verb in [*"EHLMS", "CLI"] for form in ("ADJ", "FIN", "GER", "INF")),
    X="ALFP ALFS CODE FO PE PNC UMMX",
)

# In the order that settles ties. The twelve older universal tags have CONJ, PRT and a full stop.
TAGSETS = {
    "universal": {tag: tag for tag in get_args(UniversalTag)}
    | _table(CCONJ="CONJ CCON", PART="PRT", PUNCT="."),
    "penn": PENN | _PENN_VARIANTS,
    "claws5": _CLAWS5,
    "claws7": _CLAWS7,
    "brown": _BROWN,
    "penn-historical": _PENN_HISTORICAL,
    "stts": _STTS,
    "treetagger-fr": _TREETAGGER | _table(ADP="PRP", CCONJ="KON", PROPN="NAM", PUNCT="PUN"),
    "treetagger-it": _TREETAGGER | _table(ADP="PRE", CCONJ="CON", PROPN="NPR", PUNCT="PON", X="FW LS"),
    "treetagger-es": _TREETAGGER_SPANISH,
}
LANGUAGE_OF_TAGSET = {"stts": "de", "treetagger-fr": "fr", "treetagger-it": "it", "treetagger-es": "es"}
# In the others, a tag in lower case is rather a word: one, such, man.
_IN_ANY_CASE = {"universal", "penn", "claws5", "claws7", "brown"}
# Marks a tag that is Universal already, whatever the tag set of its file.
SETTLED = "\x00"
_RIVAL_OR_MARK = re.compile(r"(?<=[\w$*])[-_|@%=+ :^.].*")
_DITTO = re.compile(r"(.+)([2-9])([1-9])")


@lru_cache(maxsize=1 << 14)
def universal(tag: str, tagset: str) -> str | None:
    """The Universal tag, or None if the tag set has no such tag.

    Of rival tags (AJ0-NN1, jj_nn1@) the first counts. A ditto tag (II31) counts as its stem.
    """
    if tag.startswith(SETTLED):
        return tag.removeprefix(SETTLED)
    table = TAGSETS[tagset]
    if tagset not in _IN_ANY_CASE and tag[:1].islower():
        return None
    tag = tag.strip().upper()
    if tagset == "penn-historical" and "+" in tag[1:-1]:
        return _of_compound(tag)
    first = _RIVAL_OR_MARK.sub("", tag)
    if tagset in ("brown", "penn-historical") and first not in table:
        first = first.rstrip("$*") or first  # a possessive, or a negated verb
    part = _DITTO.fullmatch(first)
    return table.get(tag) or table.get(first) or (table.get(part[1]) if part else None)


def _of_compound(tag: str) -> str | None:
    """`gentleman` is ADJ+N, and a noun. `himself` (PRO+N) and `indeed` (P+N) are not."""
    first, *_, last = (universal(part, "penn-historical") for part in tag.split("+"))
    if last == "NOUN" and first not in ("ADJ", "NOUN"):
        return "ADV" if first in ("ADP", "ADV") else "PROPN" if first == "PROPN" else "PRON"
    return last


@lru_cache(maxsize=1 << 12)
def ditto(tag: str) -> tuple[str, int, int] | None:
    """The stem, the unit's length and the word's place in it, for a tag such as JJ31; otherwise None."""
    part = _DITTO.fullmatch(_RIVAL_OR_MARK.sub("", tag))
    return (part[1], int(part[2]), int(part[3])) if part and part[3] <= part[2] else None


def mapped(tag: str, own: Mapping[str, str]) -> str:
    """A tag settled by the setting `corpus.tags`, where a key is the tag or a pattern for it; or as it is."""
    name = own.get(tag) or next((name for pattern, name in own.items() if fnmatchcase(tag, pattern)), None)
    return SETTLED + name if name else tag


def best_tagset(
    tags: list[str], candidates: list[str], own: Mapping[str, str] | None = None
) -> tuple[str, float]:
    """The tag set that knows most of these tags, and the share that it or the user's `own` tags know.

    Punctuation is no evidence.
    """
    counts = [(mapped(tag, own or {}), n) for tag, n in Counter(tags).items() if any(map(str.isalpha, tag))]
    known = {name: sum(n for tag, n in counts if universal(tag, name)) for name in candidates}
    best = max(known, key=lambda name: known[name])
    return best, known[best] / max(sum(n for _, n in counts), 1)
