"""Labelling any sentence: by the encoder alone, or with a stored run's evidence too."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.corpus.phrases import locate
from adnoun.corpus.taggers import BUNDLED
from adnoun.corpus.tagging import annotate
from adnoun.encoder.literalness import Classifier, shipped_classifier
from adnoun.encoder.models import DEFAULT_ENCODER, EncoderRecord, prepare_encoder, read_record
from adnoun.idioms.contexts import excerpts, groups
from adnoun.idioms.method import needs_own_classifier
from adnoun.idioms.occurrences import describe
from adnoun.idioms.score import SENTENCE_CUES, Scorer
from adnoun.idioms.use_reader import UseReader
from adnoun.idioms.verdicts import VERDICT, verdicts
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.settings.language import ENGLISH

LABELLED = pa.schema([("start", pa.int32()), ("end", pa.int32()), *VERDICT])


@dataclass
class Labeller:
    """`read` gives a run's table by its name, as `Run.arrow` does. It is None where there is no run."""

    reader: UseReader | None
    read: Callable[..., pa.Table] | None = None
    tagger: str = BUNDLED
    language: str = ENGLISH

    @classmethod
    def without_corpus(cls, encoder: str | None = None) -> Self:
        """For English, by the default encoder and the shipped classifier. `encoder` may be its folder."""
        folder = prepare_encoder(encoder or DEFAULT_ENCODER)
        if needs_own_classifier(folder, ENGLISH):
            raise UserError(
                f"Without a run, the encoder must be {DEFAULT_ENCODER}. For {read_record(folder).name}, run "
                "a study with idioms.encoder and idioms.labels, and give its workspace."
            )
        return cls(UseReader(read_record(folder), shipped_classifier(), lambda: folder))

    @classmethod
    def of_run(
        cls, read: Callable[..., pa.Table], tables: Collection[str], tagger: str, encoder: str | None
    ) -> Self:
        """By a run's own method. `encoder` is its setting; the model is looked for only when it must read."""
        method: dict[str, Any] = {"language": ENGLISH}  # as in every run of release 0.1.0
        if "idiom_method" in tables:
            [method] = read("idiom_method").to_pylist()
        reader = None
        if method.get("encoder"):
            record = EncoderRecord(*(method[name] for name in ("encoder", "revision", "layers", "digest")))
            folder = cache(partial(_same_encoder, record, encoder))
            reader = UseReader(record, Classifier.from_json(method["classifier"]), folder)
        return cls(reader, read, tagger, method["language"])

    @cached_property
    def vocabulary(self) -> IdiomVocabulary:
        assert self.read is not None
        return IdiomVocabulary.from_arrow(self.read("idiom_words"))

    def label(self, phrases: Sequence[str], sentences: Sequence[str]) -> pa.Table:
        """A row of `LABELLED` for each sentence, on its phrase's first use. All null if there is none."""
        return self._label(phrases, sentences, None)

    def label_usages(self, usages: pa.Table) -> pa.Table:
        """A row of `LABELLED` for each row of the table `usages`, on that very use."""
        return self._label(
            usages["phrase"].to_pylist(), usages["text"].to_pylist(), usages["start"].to_pylist()
        )

    def _label(self, phrases: Sequence[str], texts: Sequence[str], starts: list[int] | None) -> pa.Table:
        models = self._models(phrases)
        lemmas = {phrase: model.get("lemmas") or phrase for phrase, model in models.items()}
        sentences = annotate(texts, self.tagger)
        matches = locate(phrases, sentences, self.language, lemmas, starts)
        rows, start, end = (matches[name].to_numpy() for name in ("row", "start", "end"))
        by_encoder, by_phrase = np.full((2, len(matches)), np.nan)
        if self.reader:
            uses = [matches["phrase"], *excerpts(sentences["text"], rows, start, end)[:3]]
            by_encoder[:] = self.reader.log_odds(pa.table(uses, ["phrase", "text", "start", "end"]))
        cues = np.full((len(matches), len(SENTENCE_CUES)), np.nan)
        if models:
            found = describe(matches, sentences, self.vocabulary, self.language)
            for phrase, own in groups(
                found.append_column("at", pa.array(range(len(found)))), "phrase"
            ).items():
                if phrase in models:
                    scorer, at = Scorer.from_row(models[phrase]["scorer"]), own["at"].to_numpy()
                    by_phrase[at], cues[at] = scorer.log_odds, scorer.cues(own, self.vocabulary)
        judged = pa.table([start, end, *verdicts(by_encoder, by_phrase, cues).columns], schema=LABELLED)
        return judged.take(pc.index_in(pa.array(range(len(texts)), pa.int32()), matches["row"]))

    def _models(self, phrases: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The stored models of these phrases. With too little evidence, the encoder is left to itself."""
        if self.read is None or not phrases:
            return {}
        rows = self.read("phrase_models", None, pc.field("phrase").isin(set(phrases))).to_pylist()
        return {row["phrase"]: row for row in rows if self.reader is None or row["evidence"] == "enough"}


def read_held(tables: dict[str, pa.Table], name: str, columns: None = None, rows: Any = None) -> pa.Table:
    """With its first argument given, a `Labeller.read` for tables in memory."""
    return tables[name] if rows is None else tables[name].filter(rows)


def _same_encoder(record: EncoderRecord, setting: str | None) -> Path:
    folder = prepare_encoder(setting or f"{record.name}@{record.revision}", record.layers)
    if read_record(folder).digest != record.digest:
        raise UserError(
            f"This run used the revision {record.revision} of the encoder {record.name}, and {folder} holds "
            "another. Put that model back, or run the study again."
        )
    return folder
