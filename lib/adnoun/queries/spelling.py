"""From a word as the user typed it to the word in the tables, or to an error that suggests others."""

from collections.abc import Collection, Iterable, Iterator

from adnoun.core.errors import UserError
from adnoun.core.wording import did_you_mean
from adnoun.core.words import normalise, tidy_phrase
from adnoun.queries.sql import rows, select
from adnoun.workspace import Run

ROLES = {"adjective": "ADJ", "noun": "NOUN"}
_ONE = {"adjective": "an adjective", "noun": "a noun"}
MAX_CHARACTERS = 200


def typed(word: str) -> str:
    """The user's word or phrase, normalised and with single spaces."""
    if len(word) > MAX_CHARACTERS:
        raise UserError(f"A word or phrase may have up to {MAX_CHARACTERS} characters, not {len(word):,}.")
    if not word.strip():
        raise UserError("The word is empty.")
    return " ".join(normalise(word).split())


def readings(word: str, *tags: str) -> Iterator[str]:
    """Yield the forms to look a word up by: itself, and then its lemma for each part of speech."""
    yield typed(word)
    from adnoun.corpus.lemmas import lemma

    yield from dict.fromkeys(found for tag in tags if (found := lemma(typed(word), tag)) != typed(word))


def in_counts(run: Run, word: str, role: str) -> str | None:
    """The spelling under which the counts hold this adjective or noun."""
    tags = [ROLES[role]] if run.settings.forms == "lemma" else []
    query = f"select 1 from counts where {role} = {{word}} limit 1"
    return next((form for form in readings(word, *tags) if rows(run, "counts", query, word=form)), None)


def counted_word(run: Run, word: str, role: str) -> str:
    if found := in_counts(run, word, role):
        return found
    [other] = ROLES.keys() - {role}
    if in_counts(run, word, other):
        raise UserError(f"The counts have “{typed(word)}” only as {_ONE[other]}, not as {_ONE[role]}.")
    raise unknown(f"The counts have no {role} “{typed(word)}”.", word, vocabulary(run, role))


def vocabulary(run: Run, column: str, table: str = "counts") -> set[str]:
    return set(select(run, table, f"select distinct {column} from {table}")[column].to_pylist())


def unknown(message: str, word: str, known: Iterable[str], cure: str = "") -> UserError:
    """An error that goes on to suggest near spellings."""
    wanted = typed(word)
    # Words of a very different length cannot be near, and there may be a million.
    alike = {other for other in known if abs(len(other) - len(wanted)) <= 2} - {wanted}
    return UserError(message + did_you_mean(wanted, alike, 3) + cure)


def studied_phrase(run: Run, phrase: str) -> str:
    return modelled(run, tidy_phrase(typed(phrase)), "phrases", "phrase", "idioms.phrases")


def modelled(run: Run, name: str, table: str, column: str, setting: str) -> str:
    """The word or phrase under which the idiom study has a model, whatever the inflection of `name`."""
    known = vocabulary(run, column, table)
    before, space, last = name.rpartition(" ")
    for form in readings(last, "NOUN", "ADJ", "VERB"):
        if before + space + form in known:
            return before + space + form
    cure = f" To get one, add it to {setting} and run the study again."
    raise unknown(f'This run has no model of "{name}".', name, known, cure)


def one_of(kind: str, given: str, names: Collection[str]) -> str:
    """A set, rule, model or chart by its name, in any letter case."""
    if alike := [name for name in names if name.lower() == given.lower()]:
        return given if given in alike else alike[0]
    raise UserError(f"This run has no {kind} {given}. It has: {', '.join(names)}.")
