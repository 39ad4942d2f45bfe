"""Commands that ask a finished run about words."""

from typing import Annotated

import typer

from adnoun.cli.options import AsJson, NoveltyOption, RunOption, SetOption, WorkspaceOption
from adnoun.cli.printing import open_quickly, print_answer, print_concordance
from adnoun.queries.opening import DEFAULT_WORKSPACE


def predict(
    noun: str,
    period: Annotated[
        int | None,
        typer.Option(help="A year in the period.", show_default="the last that brought an adjective"),
    ] = None,
    forecast: Annotated[bool, typer.Option("--forecast", help="The period after the data ends.")] = False,
    set: SetOption = None,
    novelty: NoveltyOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    run: RunOption = None,
    as_json: AsJson = False,
) -> None:
    """Show a noun's new adjectives beside each model's guesses."""
    opened = open_quickly(workspace, run)
    from adnoun.queries.predict import predict

    print_answer(predict(opened, noun, period, forecast=forecast, set=set, novelty=novelty), as_json)


def explain(
    adjective: str,
    noun: str,
    period: Annotated[
        int | None, typer.Option(help="A year in the period predicted.", show_default="when the pair came")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many nouns to list.")] = 10,
    set: SetOption = None,
    novelty: NoveltyOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    run: RunOption = None,
    as_json: AsJson = False,
) -> None:
    """Show the nouns that led an adjective to a noun."""
    opened = open_quickly(workspace, run)
    from adnoun.queries.explain import explain

    print_answer(explain(opened, adjective, noun, period, top=top, set=set, novelty=novelty), as_json)


def history(
    word: Annotated[str, typer.Argument(help="An adjective or a noun.")],
    noun: Annotated[str | None, typer.Argument(help="With it, the first word makes a phrase.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many of a period's new partners to list.")] = 8,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    run: RunOption = None,
    as_json: AsJson = False,
) -> None:
    """Show a phrase's counts, or a word's partners, over time."""
    opened = open_quickly(workspace, run)
    from adnoun.queries.history import history

    print_answer(history(opened, word, noun, top=top), as_json)


def examples(
    phrase: Annotated[list[str], typer.Argument(help="One word or more, in any inflection.")],
    limit: Annotated[int, typer.Option(min=0, help="How many, the earliest first. 0 for all.")] = 20,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    run: RunOption = None,
    as_json: AsJson = False,
) -> None:
    """Show a concordance of a phrase."""
    opened = open_quickly(workspace, run)
    from adnoun.queries.examples import examples

    found = examples(opened, " ".join(phrase), limit)
    if as_json:
        print_answer(found, as_json)
    else:
        print_concordance(found)


def senses(
    word: Annotated[list[str], typer.Argument(help="A word of a studied phrase, or the phrase.")],
    sentences: Annotated[bool, typer.Option("--sentences", help="Also each sentence's sense.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    run: RunOption = None,
    as_json: AsJson = False,
) -> None:
    """Show a word's senses, with top words and examples."""
    opened = open_quickly(workspace, run)
    from adnoun.queries.senses import senses

    print_answer(senses(opened, " ".join(word), sentences=sentences), as_json)


def detect(
    phrase: Annotated[str, typer.Argument(help='A studied phrase, in quotes: "red tape".')],
    sentence: Annotated[str, typer.Argument(help="A sentence that holds it, in quotes.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    run: RunOption = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a sentence uses a phrase literally."""
    opened = open_quickly(workspace, run)
    from adnoun.queries.detect import detect

    print_answer(detect(opened, phrase, sentence), as_json)
