"""The bundled tagger: each word's likeliest class, corrected by rules about its neighbours.

Every rule is applied to all tokens at once, in the order given. Classes are Penn tags and the small
classes of `word_classes`.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from adnoun.core import ragged
from adnoun.corpus.tokens import Tokens
from adnoun.corpus.word_classes import CODES, UNIVERSAL, Can, describe

_REACH = 3

NOUN = "NN NNS"
ADJ = "JJ JJR JJS"
BASE = "VB VBP"
ARTICLE = "A THE NO PRP$"
OBJECT = "A THE PRP$ HER PRP IT YOU THESE THIS"
PREPOSITION = "IN OF"
NOMINAL = f"{NOUN} {ADJ} NNP NNPS"
FINITE = "BE HAVE DO MD VBZ VBD"


@dataclass(frozen=True)
class Rule:
    """`old` becomes `new` where the word `can` be so and its neighbours fit.

    `context` is the neighbours' classes in order, between bars, with _ for the word itself.
    A leading ! turns a set of classes into all the others.
    """

    old: str
    new: str
    context: str
    can: int = 0


_OPENING_QUOTE = Rule("POS", "``", "EDGE `` : , | _")
RULES = [
    Rule("POS", "BE", "HE IT THAT WP EX WRB RB | _"),
    # Verbs that are nouns here: "the use", "a long walk", "of change".
    Rule(f"{BASE} VBD MD", "NN", f"{ARTICLE} | _ | !{NOUN}", Can.NOUN),
    Rule(BASE, "NN", f"{ARTICLE} {PREPOSITION} POS | _", Can.NOUN),
    Rule(BASE, "NN", "JJ | _", Can.NOUN),
    Rule("MD", "NN", f"{ARTICLE} OF | JJ | _ | !{BASE} BE HAVE RB NOT", Can.NOUN),
    Rule("VBZ", "NNS", f"{ARTICLE} {PREPOSITION} POS JJ JJR THESE | _", Can.NOUN),
    Rule(BASE, "JJ", f"{ARTICLE} {PREPOSITION} VERY BE | _", Can.ADJ),
    Rule("VBG", "NN", f"{ARTICLE} JJ | _ | !{NOMINAL} {OBJECT}", Can.NOUN),
    # Nouns and adjectives that are verbs here: "we need", "will work", "to place the".
    Rule("NN JJ IN", "VBP", "WE | _", Can.VERB),
    Rule("NN JJ IN", "VB", "MD | _", Can.VERB),
    Rule("NN JJ IN", "VB", "MD DO | NOT RB WE YOU | _", Can.VERB),
    Rule("NN", "VBP", "YOU WP | _", Can.VERB),
    Rule("NN JJ", "VB", f"TO | _ | {OBJECT}", Can.VERB),
    Rule("NNS", "VBZ", "HE IT WP | _", Can.VERB),
    Rule("NNS", "VBZ", "NN NNP RB THAT THIS | _ | A THE PRP$ PRP", Can.VERB),
    Rule("TO", "INF", f"_ | {BASE} BE HAVE DO"),
    # Adverbs and participles that are adjectives here: "the only way", "an interested party".
    Rule("RB", "JJ", f"{ARTICLE} POS | _ | {NOUN}", Can.ADJ),
    Rule("VERY", "JJ", f"THE PRP$ THIS THAT | _ | {NOUN}", Can.ADJ),
    Rule("MORE", "JJR", f"_ | {NOUN}"),
    Rule("RBR RBS", "JJR", f"!NOT | _ | {NOUN}", Can.ADJ),
    Rule("VBN VBD VBG", "JJ", f"VERY MORE | _ | {NOUN}", Can.ADJ),
    Rule("ENOUGH", "JJ", f"_ | {NOUN}"),
    Rule("RB", "JJ", f"{PREPOSITION} CC JJ HER CD | _ | {NOUN}", Can.ADJ),
    Rule("VERY", "JJ", f"A HER {PREPOSITION} JJ | _ | {NOUN}", Can.ADJ),
    Rule("VBN VBD", "JJ", f"{ARTICLE} {PREPOSITION} JJ POS | _ | {NOUN}", Can.ADJ),
    Rule(BASE, "JJ", f"CC , | _ | {NOUN}", Can.ADJ),
    # Nouns and names that are adjectives here: "future work", "the English lexicon".
    Rule("NN", "JJ", f"_ | {NOUN}", Can.ADJ),
    Rule("NN", "JJ", f"_ | JJ | {NOUN}", Can.ADJ),
    Rule("NNP", "JJ", f"_ | {NOUN}", Can.PROPER_ADJ),
    # Participles that are nouns here: "a better fit for".
    Rule("VBN VBD", "NN", f"{ARTICLE} POS | JJ JJR JJS | _ | !{NOMINAL}", Can.NOUN),
    Rule("VBG", "NN", f"JJ | _ | {NOUN}", Can.NOUN),
    Rule(BASE, "NN", f"{ARTICLE} | JJR JJS | _", Can.NOUN),
    # Adjectives that are nouns here: "the public is", "a good deal of".
    Rule("JJ", "NN", f"{ARTICLE} | JJ | _ | {PREPOSITION} {FINITE} TO INF : EDGE", Can.NOUN),
    Rule("JJ", "NN", f"A PRP$ | _ | {PREPOSITION} {FINITE} TO INF : EDGE", Can.NOUN),
    Rule("JJ", "NN", f"{ARTICLE} POS | JJ JJS | _ | , CC | !{ADJ}", Can.NOUN),
    # A capital at the start of a name: "New York is".
    Rule(NOUN, "NNP", "EDGE | _ | NNP NNPS"),
]


@cache
def _members(classes: str) -> np.ndarray:
    members = np.zeros(len(CODES), bool)
    members[[CODES[name] for name in classes.removeprefix("!").split()]] = True
    return ~members if classes.startswith("!") else members


def _apply(rule: Rule, classes: np.ndarray, can: np.ndarray) -> None:
    found = np.flatnonzero(_members(rule.old).take(classes))
    if rule.can:
        found = found[can[found] & rule.can > 0]
    context = rule.context.split(" | ")
    for offset, neighbour in enumerate(context, -context.index("_")):
        if offset:
            found = found[_members(neighbour)[classes[found + offset]]]
    classes[found] = CODES[rule.new]


def tag(tokens: Tokens) -> tuple[list[str], np.ndarray]:
    """Universal tags: token i has `names[codes[i]]`."""
    inside, first, abilities = np.frombuffer(b"".join(map(describe, tokens.types)), np.uint8).reshape(-1, 3).T
    # Edges between the sentences keep every rule within one.
    places = np.arange(len(tokens.ids)) + _REACH * (ragged.rows_of(tokens.bounds) + 1)
    classes = np.full(len(places) + _REACH * len(tokens.bounds), CODES["EDGE"], np.uint8)
    can = np.zeros_like(classes)
    classes[places] = inside[tokens.ids]
    can[places] = abilities[tokens.ids]
    _apply(_OPENING_QUOTE, classes, can)
    opening = np.flatnonzero(_members("EDGE `` :").take(classes[places - 1]))
    classes[places[opening]] = first[tokens.ids[opening]]
    for rule in RULES:
        _apply(rule, classes, can)
    return list(UNIVERSAL.values()), classes[places]
