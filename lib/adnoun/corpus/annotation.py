"""Sentences, raw or tagged, to the columns of `sentences`: tokens, lemmas, tags, starts and pairs."""

import re
from collections import Counter
from itertools import accumulate

import numpy as np
import pyarrow as pa

from adnoun.core import ragged
from adnoun.core.errors import UserError
from adnoun.corpus import pairs
from adnoun.corpus.annotated import ANNOTATED, lemmatised
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.records import LineError, Sentence
from adnoun.corpus.spellings import Speller
from adnoun.corpus.taggers import BUNDLED, own_language, tagger_for
from adnoun.corpus.tagging import read_tokens, tag_raw
from adnoun.corpus.tagsets import TAGSETS, best_tagset, universal
from adnoun.corpus.tokens import Tokens
from adnoun.corpus.typography import only_typography
from adnoun.settings.corpus import CorpusSettings
from adnoun.settings.language import ENGLISH

ANALYSED = pa.schema([*ANNOTATED, ("pairs", pairs.PAIRS), ("noun_first", pa.list_(pa.bool_()))])
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?)\]%”]+|n['’]t|['’](s|m|d|re|ve|ll)", re.IGNORECASE)
_NO_SPACE_AFTER = {"(", "[", "“"}
# Two tokens that these languages write as one word: d' + ailleurs, dit + -il.
_ELIDING = ("fr", "it", "ca")
_JOINED = re.compile(r"\w+['’] [aeiouyhàâæéèêëíìîïóòôœúùû]\S*|\w+ -[^\W\d]\S*", re.IGNORECASE)


def check_raw_text_settings(settings: CorpusSettings) -> None:
    """Raw text has arcs only by spaCy, and trees only by the parser."""
    if settings.pairs == "dependencies" and settings.tagger == BUNDLED:
        raise UserError('The bundled tagger finds no dependencies. Set corpus.tagger = "en_core_web_sm".')
    if (settings.pairs == "trees" or settings.pattern) and not settings.parser:
        raise UserError('Raw text has no trees. Set corpus.parser = "corenlp", or remove pairs and pattern.')


def from_raw(
    texts: pa.Array,
    settings: CorpusSettings,
    conventions: Conventions,
    counts: Counter[str],
    language: str | None = None,
    habits: pa.DictionaryArray | None = None,
) -> pa.Table:
    """Tag or parse raw sentences of one language, by default the tagger's own, as the settings say."""
    check_raw_text_settings(settings)
    language = language or own_language(settings) or ENGLISH
    speller, tagger = _speller(language, settings, conventions), tagger_for(language, settings)
    if settings.parser:
        from adnoun.corpus.corenlp import parse_sentences

        tokens, starts, respelled = read_tokens(texts, speller, habits)
        parsed = parse_sentences(respelled.to_lists().to_pylist(), counts)
        tags = _universal_tags(parsed, "penn", counts)
        table = lemmatised(texts, tokens, starts, *tags, speller, respelled)
        way = "adjacent" if settings.pairs == "adjacent" else "trees"
    else:
        way = "dependencies" if settings.pairs == "dependencies" else "adjacent"
        table = tag_raw(texts, tagger, speller, habits, parse=way == "dependencies")
    if way == "trees":
        places = _tree_places(parsed, table, settings)
    elif way == "dependencies":
        places = pairs.dependencies(table, settings.noun_noun)
    else:
        places = pairs.adjacent(table, settings.noun_noun, conventions.position(language))
    counts["tagged sentences"] += len(table)
    counts[f"sentences tagged by {tagger}"] += len(table)
    return _with_pairs(table, places, way, speller, conventions.forms, counts, is_raw=True)


def from_tagged(
    sentences: list[Sentence],
    tagset: str,
    language: str,
    way: str,
    settings: CorpusSettings,
    conventions: Conventions,
    counts: Counter[str],
) -> pa.Table:
    """Sentences that a reader parsed, with the file's own tags, and its lemmas where it has them."""
    texts: list[str] = []
    starts: list[int] = []
    for sentence in sentences:
        spaced = _spaced(sentence, language)
        texts.append("".join(spaced).rstrip())
        starts += accumulate(map(len, spaced[:-1]), initial=0)
    tokens = Tokens.from_lists(pa.array([sentence.words for sentence in sentences], pa.list_(pa.string())))
    given = [lemma for sentence in sentences for lemma in sentence.lemmas or [None] * len(sentence.words)]
    speller = _speller(language, settings, conventions)
    table = lemmatised(
        pa.array(texts, pa.string()),
        tokens,
        np.array(starts, np.int32),
        *_universal_tags(sentences, tagset, counts),
        speller,
        speller.respell(tokens, is_raw=False),
        pa.array(given, pa.string()),
    )
    if way == "trees":
        places = _tree_places(sentences, table, settings)
    elif way == "dependencies":
        heads = pa.array([sentence.heads or [-1] * len(sentence.words) for sentence in sentences])
        relations = pa.array([sentence.relations or [""] * len(sentence.words) for sentence in sentences])
        arcs = table.append_column("heads", heads).append_column("relations", relations)
        places = pairs.dependencies(arcs, settings.noun_noun)
        counts["sentences without arcs"] += sum(sentence.heads is None for sentence in sentences)
    else:
        skipped = only_typography(tokens.types)[tokens.ids]
        places = pairs.adjacent(table, settings.noun_noun, conventions.position(language), skipped)
    return _with_pairs(table, places, way, speller, conventions.forms, counts, is_raw=False)


def _speller(language: str, settings: CorpusSettings, conventions: Conventions) -> Speller:
    return Speller(language, conventions.spellings, settings.old_spellings == "mend")


def check_lengths(sentences: list[Sentence], settings: CorpusSettings) -> None:
    for sentence in sentences:
        at_most = sum(map(len, sentence.words)) + len(sentence.words)
        if at_most > settings.longest_sentence:
            length = len("".join(_spaced(sentence)).rstrip())
            if length > settings.longest_sentence:
                raise too_long(sentence.line, length, settings)


def too_long(line: int, length: int, settings: CorpusSettings) -> LineError:
    return LineError(
        line,
        f"a sentence is {length:,} characters long, over the limit {settings.longest_sentence:,}. If lines "
        'are sentences, set corpus.lines = "sentences". Or raise corpus.longest_sentence.',
    )


def _spaced(sentence: Sentence, language: str = ENGLISH) -> list[str]:
    """Each word with the space after it. Where the file does not tell, as English is usually spaced."""
    words = sentence.words
    spaces = sentence.spaces or [
        (following.isalpha() and word not in _NO_SPACE_AFTER)
        or not (word in _NO_SPACE_AFTER or _NO_SPACE_BEFORE.fullmatch(following))
        for word, following in zip(words, [*words[1:], ""], strict=True)
    ]
    if language in _ELIDING and not sentence.spaces:
        neighbours = zip(spaces, words, [*words[1:], ""], strict=True)
        spaces = [space and not _JOINED.fullmatch(f"{word} {after}") for space, word, after in neighbours]
    return [word + " " if space else word for word, space in zip(words, spaces, strict=True)]


def _universal_tags(
    sentences: list[Sentence], tagset: str, counts: Counter[str]
) -> tuple[list[str], np.ndarray]:
    given, ids = ragged.encode(
        pa.array([tag for sentence in sentences for tag in sentence.tags], pa.string())
    )
    # A long XML header can hide the first tags from `detect`.
    tagset = tagset or best_tagset([given[at] for at in ids[:2000]], list(TAGSETS))[0]
    names = []
    for tag, uses in zip(given, np.bincount(ids, minlength=len(given)).tolist(), strict=True):
        name = universal(tag, tagset)
        if name is None and any(map(str.isalpha, tag)):
            counts["tokens with unknown tags"] += uses
            name = "X"
        names.append(name or ("PUNCT" if tag else "X"))
    return names, ids


def way_of(sentences: list[Sentence], settings: CorpusSettings) -> str:
    """How one file's sentences give pairs: by "trees", "dependencies" or "adjacent" tags."""
    has_trees = any(sentence.tree is not None for sentence in sentences)
    has_arcs = any(sentence.heads is not None for sentence in sentences)
    available = "trees" if has_trees else "dependencies" if has_arcs else "adjacent"
    wanted = "trees" if settings.pattern else settings.pairs
    if sentences and wanted not in ("auto", "adjacent", available):
        raise LineError(
            sentences[0].line, f"this file has no {wanted}. Remove corpus.pairs and corpus.pattern."
        )
    return "adjacent" if wanted == "adjacent" else available


def _tree_places(sentences: list[Sentence], table: pa.Table, settings: CorpusSettings) -> pairs.Places:
    from adnoun.corpus.tree_patterns import tree_pairs

    bounds = ragged.flatten(table["tokens"])[1].tolist()
    found = [
        (first + modifier, first + noun)
        for sentence, first in zip(sentences, bounds, strict=False)
        if sentence.tree is not None
        for modifier, noun in tree_pairs(sentence.tree, settings.pattern, settings.noun_noun)
    ]
    modifiers, nouns = np.array(found, np.int64).reshape(-1, 2).T
    return modifiers, nouns


def _with_pairs(
    table: pa.Table,
    places: pairs.Places,
    way: str,
    speller: Speller,
    forms: str,
    counts: Counter[str],
    is_raw: bool,
) -> pa.Table:
    counts[f"sentences paired by {way}"] += len(table)
    if forms == "surface":
        columns = pairs.spelled(table["tokens"], places, lambda words: speller.spell(words, is_raw))
    else:
        columns = pairs.spelled(table["lemmas"], places)
    return pa.table([*table.select(ANNOTATED.names).columns, *columns], schema=ANALYSED)
