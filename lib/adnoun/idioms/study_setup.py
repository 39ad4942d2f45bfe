"""What every task of a study needs to know: the vocabulary, the phrases and the settings."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from adnoun.core.words import normalise
from adnoun.corpus.lemmas import lemma
from adnoun.idioms.contexts import sentence_draws, word_rows
from adnoun.idioms.occurrences import PhraseForms
from adnoun.idioms.senses import Priors
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.settings.idioms import IdiomsSettings


@dataclass(frozen=True)
class StudySetup:
    settings: IdiomsSettings
    vocabulary: IdiomVocabulary
    phrases: dict[str, PhraseForms]

    @cached_property
    def extra_words(self) -> dict[str, int]:
        """The id of each of `settings.words`, or -1."""
        forms = [normalise(word.strip()) for word in self.settings.words]
        as_typed, singular = (
            self.vocabulary.ids(words) for words in (forms, [lemma(f, "NOUN") for f in forms])
        )
        return dict(zip(forms, np.where(as_typed >= 0, as_typed, singular).tolist(), strict=True))

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """Each word id to fit, with the phrases that it is a part of."""
        words: dict[int, list[str]] = {word: [] for word in self.extra_words.values() if word >= 0}
        for phrase, written in self.phrases.items():
            for part in set(written.parts) - {-1}:
                words.setdefault(part, []).append(phrase)
        return words

    @cached_property
    def priors(self) -> Priors:
        given = self.settings
        counts = self.vocabulary.counts * self.vocabulary.is_content
        # Under the stronger pull towards the corpus, inference finds one sense enough for most words.
        smoothing = given.smoothing or (3_000 if given.infer_senses else 10_000)
        beta = smoothing * counts / counts.sum() if given.beta is None else given.beta * (counts > 0)
        if not given.infer_senses:
            return Priors(given.senses, given.alpha, beta, None, given.gamma, given.delta)
        alpha = given.alpha * given.senses / given.max_senses
        return Priors(given.max_senses, alpha, beta, given.concentration, given.gamma, given.delta)

    def seed_of(self, name: str) -> int:
        """A word's or a phrase's own seed, so that its result does not depend on the others."""
        return self.settings.seed << 32 | zlib.crc32(name.encode())

    def word_rows(self, sentences: pa.Table | pa.RecordBatch) -> pa.Table:
        """The `WORD_ROWS` among these sentences that the words' senses are fitted to."""
        wanted = np.array(list(self.words))
        return word_rows(sentences, self.vocabulary, wanted, self.settings.word_sentences, self.settings.seed)

    def sampled(self, occurrences: pa.Table | pa.RecordBatch) -> pa.Table | pa.RecordBatch:
        """The occurrences that their phrases' models are fitted to: at most one in each sentence."""
        totals = [self.phrases[phrase].sentences for phrase in occurrences["phrase"].to_pylist()]
        draws = sentence_draws(occurrences["sentence_id"], self.settings.seed) * np.array(totals)
        return occurrences.filter(
            np.asarray(occurrences["is_first"]) & (draws < self.settings.phrase_sentences)
        )
