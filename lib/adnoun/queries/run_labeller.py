"""How a run labelled its phrases, and what labels new sentences in the same way."""

from typing import TYPE_CHECKING

from adnoun.core.errors import UserError
from adnoun.core.words import tidy_phrase
from adnoun.queries.run_contents import has, load_facts
from adnoun.queries.spelling import in_any_form, typed, vocabulary
from adnoun.queries.sql import whole
from adnoun.settings.language import ENGLISH
from adnoun.workspace import Run
from adnoun.workspace.facts import IdiomFacts
from adnoun.workspace.languages import texts_language

if TYPE_CHECKING:
    from adnoun.idioms.labelling import Labeller
    from adnoun.idioms.use_reader import UseReader


def encoder_name(run: Run) -> str | None:
    """The encoder that the run's idiom study used, or None if it learned from the corpus alone."""
    return next((row["encoder"] for row in whole(run, "idiom_method")), None)


def studied_as(run: Run, phrase: str) -> str | None:
    """The spelling under which the idiom study took this phrase, if it did."""
    if not has(run, "idioms"):
        return None
    return in_any_form(run, tidy_phrase(typed(phrase)), vocabulary(run, "phrase", "phrases"))


def own_labeller(run: Run) -> "Labeller":
    """What gives a sentence of the corpus the label that `usages` has."""
    from adnoun.idioms.labelling import Labeller

    tagger, tables = load_facts(run, IdiomFacts).tagger, run.outputs["idioms"].tables
    return Labeller.of_run(run.arrow, tables, tagger, run.settings.idioms.encoder)


def labeller_with_encoder(run: Run) -> "Labeller":
    """The run's own if it has an encoder. Otherwise, for English, the default encoder alone."""
    from adnoun.idioms.labelling import Labeller

    if encoder_name(run):
        return own_labeller(run)
    if (language := texts_language(run.outputs)) != ENGLISH:
        raise UserError(
            f"This needs an encoder, and the default one knows only English, not {language}. Add the word to "
            "idioms.words or the phrase to idioms.phrases, and run the study again."
        )
    return Labeller.without_corpus()


def use_reader(run: Run) -> "UseReader":
    """The encoder of `labeller_with_encoder`."""
    reader = labeller_with_encoder(run).reader
    assert reader
    return reader
