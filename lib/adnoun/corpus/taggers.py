"""Which tagger raw text in each language goes to."""

from collections import Counter
from functools import cache
from importlib.metadata import entry_points, version

from adnoun.core.errors import UserError
from adnoun.corpus.documents import under
from adnoun.settings.corpus import CorpusSettings
from adnoun.settings.language import ENGLISH

BUNDLED = "bundled"
_ANY_LANGUAGE = "xx"
_SPACY_CODES = {"no": "nb"}
_BEST_FIRST = ("lg", "md", "sm")


def own_language(settings: CorpusSettings) -> str | None:
    """The language of the tagger that the settings name, or None for a multilingual model."""
    if settings.tagger == BUNDLED:
        return ENGLISH
    from adnoun.corpus.spacy_tagger import load_model

    language = load_model(settings.tagger, settings.pairs == "dependencies").lang
    return None if language == _ANY_LANGUAGE else language


def tagger_for(language: str, settings: CorpusSettings) -> str:
    """The settings' tagger if it knows the language, and otherwise an installed one that does."""
    code = _SPACY_CODES.get(language, language)
    if own_language(settings) in (None, language, code):
        return settings.tagger
    if language == ENGLISH and settings.pairs != "dependencies":
        return BUNDLED
    otherwise = (
        'To leave out such documents, set corpus.other_languages = "skip". If the language is mistaken, set '
        'language, and corpus.other_languages = "ignore".'
    )
    if settings.parser:
        raise UserError(f"The parser knows only English. Remove corpus.parser. {otherwise}")
    if model := installed_model(code):
        return model
    raise UserError(
        "No tagger for that language is installed. Install spaCy (pip install 'adnoun[spacy]') and, if "
        f"https://spacy.io/models lists one, its model (python -m spacy download {code}_core_"
        f"{'web' if code in ('en', 'zh') else 'news'}_sm), or give the text with tags. {otherwise}"
    )


@cache
def installed_model(language: str) -> str | None:
    """The name of the largest installed spaCy model for a language."""
    names = {model.name for model in entry_points(group="spacy_models")}
    models = sorted(name for name in names if name.startswith((f"{language}_core_", f"{language}_dep_")))
    return next((name for size in (*_BEST_FIRST, "") for name in models if name.endswith(size)), None)


def describe_tagger(settings: CorpusSettings) -> str:
    """The name and version of what tags raw text. What is missing or mistyped is refused here, at once."""
    if settings.pattern:
        from adnoun.corpus.tree_patterns import compile_pattern

        compile_pattern(settings.pattern)
    if settings.parser:
        from adnoun.corpus.corenlp import VERSION, class_path

        class_path()
        return f"Stanford CoreNLP {VERSION}"
    if settings.tagger == BUNDLED:
        return f"the bundled tagger (textblob {version('textblob')}, lemminflect {version('lemminflect')})"
    from adnoun.corpus.spacy_tagger import load_model

    meta = load_model(settings.tagger, settings.pairs == "dependencies").meta
    return f"spaCy {version('spacy')} with {meta['lang']}_{meta['name']} {meta['version']}"


def taggers_used(settings: CorpusSettings, counts: Counter[str]) -> str | None:
    """The names and versions of the taggers that the `counts` of a corpus name, if any text was raw."""
    used = (settings.model_copy(update={"tagger": name}) for name in under(counts, "sentences tagged by "))
    return " and ".join(map(describe_tagger, used)) or None
