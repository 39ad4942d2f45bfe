"""What every task of a study needs to know: the vocabulary, the phrases and the settings."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from adnoun.core.words import normalise
from adnoun.corpus.lemmas import lemma
from adnoun.idioms.contexts import sentence_draws, word_rows
from adnoun.idioms.occurrences import PhraseForms, periods_of
from adnoun.idioms.senses import Priors
from adnoun.idioms.use_sample import SECOND_ROUND, UseSampleSize, sample_size
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.settings.idioms import IdiomsSettings
from adnoun.settings.language import ENGLISH


@dataclass(frozen=True)
class StudySetup:
    """`listed` are the phrases that the user named, and the rest were discovered."""

    settings: IdiomsSettings
    language: str
    has_encoder: bool
    vocabulary: IdiomVocabulary
    phrases: dict[str, PhraseForms]
    listed: frozenset[str]

    @cached_property
    def extra_words(self) -> dict[str, int]:
        """The id of each of `settings.words`, or -1."""
        forms = [normalise(word.strip()) for word in self.settings.words]
        ids = self.vocabulary.ids(forms)
        if self.language == ENGLISH:
            ids = np.where(ids >= 0, ids, self.vocabulary.ids([lemma(form, "NOUN") for form in forms]))
        return dict(zip(forms, ids.tolist(), strict=True))

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """Each word id to fit, with the phrases that it is a part of."""
        words: dict[int, list[str]] = {word: [] for word in self.extra_words.values() if word >= 0}
        for phrase, written in self.phrases.items():
            for part in set(written.parts) - {-1}:
                words.setdefault(part, []).append(phrase)
        return words

    @cached_property
    def sample_sizes(self) -> dict[str, UseSampleSize]:
        """The size of each phrase's `use_sample`."""
        given, sizes = self.settings, {}
        for phrase, written in self.phrases.items():
            each_period = given.period_uses if written.years else 0
            if not self.has_encoder:
                sizes[phrase] = sample_size(written.periods, given.phrase_sentences, each_period)
            elif phrase in self.listed:
                sizes[phrase] = sample_size(written.periods, given.encoder_uses, each_period)
            else:
                sizes[phrase] = sample_size(written.periods, min(given.encoder_uses, SECOND_ROUND))
        return sizes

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

    def draws(self, rows: pa.Table) -> np.ndarray:
        return sentence_draws(rows["sentence_id"], self.settings.seed)

    def word_rows(self, sentences: pa.Table) -> pa.Table:
        """The `WORD_ROWS` among these sentences that LDA's senses are fitted to."""
        limits = dict.fromkeys(self.words, self.settings.word_sentences)
        return word_rows(sentences, self.vocabulary, limits, self.settings.seed)

    def is_modelled(self, occurrences: pa.Table) -> np.ndarray:
        """Which occurrences their phrases' models are fitted to: at most one in each sentence."""
        totals = np.array([self.phrases[phrase].sentences for phrase in occurrences["phrase"].to_pylist()])
        is_drawn = self.draws(occurrences) * totals < self.settings.phrase_sentences
        return is_drawn & occurrences["is_first"].to_numpy()

    def thinned(self, occurrences: pa.Table) -> pa.Table:
        """The occurrences that a phrase's task may need: for its models, or for its `use_sample`."""
        phrases, periods = (
            occurrences["phrase"].to_pylist(),
            periods_of(occurrences, self.settings.period_length),
        )
        sizes = [
            self.phrases[phrase].periods[at] for phrase, at in zip(phrases, periods.tolist(), strict=True)
        ]
        quotas = np.array([self.sample_sizes[phrase].from_a_period for phrase in phrases])
        # With this margin, a period practically never comes short of its quota.
        is_candidate = self.draws(occurrences) * sizes < 2 * quotas + 30
        return occurrences.filter(is_candidate | self.is_modelled(occurrences))
