"""adnoun from Python: run a study or load one, and ask what the commands ask. See docs/python.md."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from adnoun.core.errors import UserError
from adnoun.core.wording import did_you_mean
from adnoun.queries.adjective_scores import AdjectiveScores, adjective_scores
from adnoun.queries.answer import as_html
from adnoun.queries.completion import Completions, complete
from adnoun.queries.contrast import Contrast, contrast
from adnoun.queries.detect import Verdict
from adnoun.queries.detect import detect as detect_in_sentence
from adnoun.queries.documents import DocumentList, documents
from adnoun.queries.examples import Concordance, examples
from adnoun.queries.explain import Explanation, explain
from adnoun.queries.frequency import Frequency, frequency
from adnoun.queries.history import PhraseHistory, WordHistory, history
from adnoun.queries.leaps import Leaps, leaps
from adnoun.queries.opening import DEFAULT_WORKSPACE, open_workspace, run_if_any
from adnoun.queries.partners import Partners, partners
from adnoun.queries.passage import Passage, passage
from adnoun.queries.predict import Prediction, predict
from adnoun.queries.ranking import Ranking, ranking
from adnoun.queries.robustness import Robustness
from adnoun.queries.robustness import robustness as variants_of
from adnoun.queries.run_contents import load_facts, noun_vectors
from adnoun.queries.senses import Senses, senses
from adnoun.queries.transfer import Transfer, transfer
from adnoun.report.findings import findings
from adnoun.report.summary import summary
from adnoun.settings import Settings, load_settings, parse_settings
from adnoun.settings.base import as_given
from adnoun.vectors.space import Vectors
from adnoun.workspace import Run
from adnoun.workspace.facts import EmbedFacts

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

    from adnoun.queries.check import StudyCheck
    from adnoun.queries.detect_table import LabelledTable
    from adnoun.report.chart import Chart

AnyPath = str | os.PathLike[str]


def load(workspace: AnyPath | None = None, run: str | None = None) -> "Results":
    """Open a finished run, by default the latest, without starting Spark.

    `workspace` is a folder, a URI, or a settings file that names one; by default $ADNOUN_WORKSPACE, or
    "work". `run` is a run's id or its study's name.
    """
    location = workspace or os.environ.get("ADNOUN_WORKSPACE") or DEFAULT_WORKSPACE
    return Results(open_workspace(os.path.expanduser(location)).run(run), location)


def run(
    conf: AnyPath | None = None,
    *,
    stage: str | None = None,
    session: "SparkSession | None" = None,
    **settings: Any,
) -> "Results":
    """Bring a study up to date, in your Spark `session`, the active one, or one that ends with the run.

    `settings` are the settings file's keys and sections. They are laid over those of `conf`, and their
    paths are relative to the working folder.

        adnoun.run(corpus={"sources": "texts"}, chaining={"models": ["baseline", MyModel()]})
    """
    from adnoun.tracking.tracked_run import run_and_log

    return Results(run_and_log(_settings(conf, settings), stage, session), conf)


def robustness(
    conf: AnyPath | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    session: "SparkSession | None" = None,
    **settings: Any,
) -> "Results":
    """Run a study and its variants side by side. `settings` are as for `run`; `vary` is `robustness.vary`.

    adnoun.robustness("study.toml", {"vectors.window": [2, 5]}).robustness()
    """
    from adnoun.tracking.variants import vary_and_log

    if vary:
        settings["robustness"] = {**settings.get("robustness", {}), "vary": vary}
    return Results(vary_and_log(_settings(conf, settings), session), conf)


def check(conf: AnyPath | None = None, **settings: Any) -> "StudyCheck":
    """What adnoun makes of a sample of a study's sources, without Spark. It takes settings as `run` does."""
    from adnoun.queries.check import check_study

    return check_study(_settings(conf, settings))


def detect(
    phrase: str,
    sentence: str,
    workspace: AnyPath | Literal[False] | None = None,
    run: str | None = None,
    *,
    encoder: AnyPath | None = None,
    english: bool = False,
) -> Verdict:
    """Whether a sentence uses a phrase literally. It needs no workspace.

        adnoun.detect("spill the beans", "She finally spilled the beans.").label

    A run's evidence is used if `workspace` or `run` names one, or the default workspace has one; with
    `workspace=False`, never. `encoder` is a folder with the default encoder. With `english`, a sentence is
    labelled even if it does not look like English.
    """
    opened = _run_if_any(_named(workspace), run)
    return detect_in_sentence(opened, phrase, sentence, encoder=_path(encoder), english=english)


def detect_file(
    file: AnyPath,
    output: AnyPath,
    workspace: AnyPath | Literal[False] | None = None,
    run: str | None = None,
    *,
    encoding: str = "utf-8",
    force: bool = False,
    encoder: AnyPath | None = None,
    english: bool = False,
) -> "LabelledTable":
    """Write a table of `phrase` and `sentence` again with `literal` and `label`, as `detect` gives them.

    `force` replaces a file that adnoun did not write, unless it is an input.
    """
    from adnoun.queries.detect_table import detect_table

    location = _named(workspace)
    return detect_table(
        _run_if_any(location, run),
        *map(os.path.expanduser, (file, output)),
        encoding=encoding,
        encoder=_path(encoder),
        english=english,
        force=force,
        conf=location or None,
    )


def _path(path: AnyPath | None) -> str | None:
    return os.path.expanduser(path) if path else None


def _named(workspace: AnyPath | Literal[False] | None) -> str | Literal[False] | None:
    return False if workspace is False else _path(workspace or os.environ.get("ADNOUN_WORKSPACE"))


def _run_if_any(location: str | Literal[False] | None, run: str | None) -> Run | None:
    return None if location is False else run_if_any(location, run)


def _settings(conf: AnyPath | None, changes: Mapping[str, Any]) -> Settings:
    given: dict[str, Any] = {}
    if conf:
        loaded = load_settings(conf)
        given = as_given(loaded) | {"workspace": loaded.workspace}
    return parse_settings(_overlaid(given, changes))


def _overlaid(given: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(given)
    for key, value in changes.items():
        if isinstance(value, Mapping):
            before = merged.get(key)
            value = _overlaid(as_given(before) if isinstance(before, BaseModel) else {}, value)
        merged[key] = _paths_as_text(value)
    return merged


def _paths_as_text(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_paths_as_text, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class Results:
    """One finished run. A mistake, such as an unknown word, raises `adnoun.UserError`."""

    def __init__(self, run: Run, conf: AnyPath | None = None) -> None:
        #: Its id, name, settings, notes and outputs.
        self.run = run
        self._conf = os.path.abspath(os.path.expanduser(conf)) if conf else None

    @property
    def tables(self) -> list[str]:
        return sorted(self.run.keys)

    @property
    def findings(self) -> list[str]:
        """The report's opening sentences."""
        return list(map(str, findings(self.run)))

    def arrow(self, table: str, columns: list[str] | None = None, **equal: Any) -> pa.Table:
        """A table, or its rows where each named column has a value, or one of a list of values.

        results.arrow("scores", novelty="strict", model=["baseline", "exemplar"])
        """
        dataset = self.run.dataset(table)
        names = dataset.schema.names
        for name in (name for name in [*(columns or ()), *equal] if name not in names):
            guess = did_you_mean(name, names)
            raise UserError(f"The table {table} has no column {name}.{guess} It has: {', '.join(names)}.")
        wanted = pc.scalar(True)
        for name, value in equal.items():
            values = list(value) if isinstance(value, list | tuple | set | range) else [value]
            wanted &= pc.field(name).isin(values)
        return dataset.to_table(columns=columns, filter=wanted)

    def pandas(self, table: str, columns: list[str] | None = None, **equal: Any) -> "pd.DataFrame":
        """The same rows as `arrow` gives, in a pandas data frame."""
        return self.arrow(table, columns, **equal).to_pandas()

    def spark(self, table: str, session: "SparkSession | None" = None) -> "DataFrame":
        """A table as a Spark data frame, in `session`, the active one or a new one. It needs no Delta."""
        from pyspark.sql import SparkSession

        from adnoun.spark.engine import read_frame
        from adnoun.spark.session import start_session

        self.run.keys_of(table)  # a mistyped name is refused before Spark starts
        session = session or SparkSession.getActiveSession() or start_session(self.run.settings)
        return read_frame(session, self.run, table)

    def vectors(self) -> dict[int, Vectors]:
        """The nouns' vectors by period, as `adnoun.evaluate` takes them."""
        periods = load_facts(self.run, EmbedFacts).sources["main"].periods
        return {period: noun_vectors(self.run, period) for period in periods}

    def predict(
        self,
        noun: str,
        period: int | None = None,
        *,
        forecast: bool = False,
        set: str | None = None,
        novelty: str | None = None,
    ) -> Prediction:
        """A noun's new adjectives in the period that holds this year, beside each model's guesses."""
        return predict(self.run, noun, period, forecast=forecast, set=set, novelty=novelty)

    def explain(
        self,
        adjective: str,
        noun: str,
        period: int | None = None,
        *,
        top: int = 10,
        set: str | None = None,
        novelty: str | None = None,
    ) -> Explanation:
        """The nouns that led the adjective to this one, with their shares of the exemplar model's score."""
        return explain(self.run, adjective, noun, period, top=top, set=set, novelty=novelty)

    def adjective_scores(
        self,
        adjective: str | None = None,
        *,
        top: int = 20,
        set: str | None = None,
        novelty: str | None = None,
    ) -> AdjectiveScores:
        """How well the models foresaw one adjective's new nouns, or the leading ones', and what fits them."""
        return adjective_scores(self.run, adjective, top=top, set=set, novelty=novelty)

    def leaps(self, adjective: str | None = None, *, top: int | None = 30) -> Leaps:
        """The new pairs that lay farthest from the adjective's earlier nouns, and yet took hold."""
        return leaps(self.run, adjective, top=top)

    def transfer(
        self, source: str | None = None, target: str | None = None, *, novelty: str | None = None
    ) -> Transfer:
        """The flows from the adjectives' domains to the nouns', beside what size and chaining would give."""
        return transfer(self.run, source, target, novelty=novelty)

    def history(
        self, word: str, noun: str | None = None, *, top: int = 8, label: bool = False
    ) -> PhraseHistory | WordHistory:
        """A phrase's counts and figurative share; or a word's new partners, and its senses' shares."""
        return history(self.run, word, noun, top=top, label=label)

    def contrast(
        self,
        field: str,
        a: Any,
        b: Any = None,
        *,
        word: str | None = None,
        where: Mapping[str, Any] | None = None,
        by: str | None = None,
        top: int | None = 15,
        min_count: int = 5,
        output: AnyPath | None = None,
        force: bool = False,
    ) -> Contrast:
        """The pairs that tell the documents whose `field` is `a` from those of `b`, or from the rest.

        results.contrast("party", "Democratic", "Republican", where={"year": "1945-"})
        """
        chosen: dict[str, Any] = {"word": word, "where": where, "by": by, "top": top, "min_count": min_count}
        return contrast(self.run, field, a, b, **chosen, output=_path(output), force=force, conf=self._conf)

    def robustness(
        self, *, set: str | None = None, novelty: str | None = None, model: str | None = None
    ) -> Robustness:
        """One model's figures in each variant of this study that `adnoun.robustness` has run."""
        return variants_of(self.run, set=set, novelty=novelty, model=model)

    def examples(self, phrase: str, limit: int | None = 20, **options: Any) -> Concordance:
        """The earliest sentences that hold a word or phrase; all of them if `limit` is None.

        The options are the command's: label, sort, skip, since, until, only, where, document and counted_as.

            results.examples("public debt", sort="left", since=1850, where=["party=Whig"])
        """
        return examples(self.run, phrase, limit, **options)

    def passage(self, sentence: int, around: int = 3) -> Passage:
        """The sentence with this id among its neighbours, and its source."""
        return passage(self.run, sentence, around)

    def frequency(self, *terms: str, of: str | None = None, by: str = "period") -> Frequency:
        """How often each word or phrase occurs, `by` "period" or "year": `of` all "uses", or of "pairs"."""
        return frequency(self.run, *terms, of=of, by=by)

    def partners(self, word: str, role: str | None = None, **options: Any) -> Partners:
        """An adjective's nouns or a noun's adjectives. The options are rank, top, period, min_count and new.

        results.partners("strong", rank="logDice", period=1950)
        """
        return partners(self.run, word, role, **options)

    def documents(self, search: str = "", **options: Any) -> DocumentList:
        """The corpus's documents. The options are since, until, where, sort, limit and skip."""
        return documents(self.run, search, **options)

    def ranking(self, search: str = "", **options: Any) -> Ranking:
        """The studied phrases, the most idiomatic first. The options are sort, limit and skip."""
        return ranking(self.run, search, **options)

    def complete(self, start: str, limit: int = 10) -> Completions:
        """The commonest words and phrases that begin so."""
        return complete(self.run, start, limit)

    def senses(
        self, word: str, *, sentences: bool = False, sentence: str | None = None, clda: bool = False
    ) -> Senses:
        """The senses of a word or a studied phrase; if asked, of each sampled sentence, or of your own."""
        return senses(self.run, word, sentences=sentences, sentence=sentence, clda=clda)

    def detect(self, phrase: str, sentence: str, *, english: bool = False) -> Verdict:
        """Whether a new sentence uses a phrase literally, with this run's evidence if it has any."""
        return detect_in_sentence(self.run, phrase, sentence, english=english)

    def chart(self, name: str, *words: str, set: str | None = None, novelty: str | None = None) -> "Chart":
        """One of the charts that `adnoun chart --help` lists.

        results.chart("spread", "strong").save("strong.pdf")
        """
        from adnoun.report.named_charts import chart

        return chart(self.run, name, *words, set=set, novelty=novelty, conf=self._conf)

    def report(
        self, path: AnyPath | None = None, adjectives: Sequence[str] = (), *, force: bool = False
    ) -> Path:
        """Write the HTML report, with maps of these adjectives, and return where it is.

        `force` replaces a file that adnoun did not write, unless a study reads it.
        """
        from adnoun.report.page import write_report

        chosen = [adjectives] if isinstance(adjectives, str) else adjectives
        return write_report(self.run, path, chosen, force, self._conf)

    def __repr__(self) -> str:
        return f"<Results of {self.run.name}, run {self.run.id}: {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        return as_html(summary(self.run))
