"""The top-level settings `language` and `adjective_position`."""

from typing import Literal

from pydantic import field_validator

from adnoun.settings.base import Section

Position = Literal["before", "after", "both"]

ENGLISH = "en"
_ISO_639_1 = (
    "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz "
    "ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii "
    "ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi "
    "mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw "
    "sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk "
    "ur uz ve vi vo wa wo xh yi yo za zh zu"
)
LANGUAGES = frozenset(_ISO_639_1.split())
_ON_BOTH_SIDES = "an ca co eo es fr gl ht ia it la oc pl pt rm ro sc tl wa"
_AFTER_THE_NOUN = (
    "ar bo br cy eu fa ga gd gv he id ig jv km ku kw lg ln lo mg mi ms mt rw sm sn so sq st su sw tg th tn "
    "to vi wo xh yo zu"
)


def usual_position(language: str) -> Position:
    """Where a language puts the adjective: before its noun, after it, or on both sides."""
    if language in _ON_BOTH_SIDES.split():
        return "both"
    return "after" if language in _AFTER_THE_NOUN.split() else "before"


class LanguageSettings(Section):
    """Where these are not set, each document's own language decides."""

    language: str | None = None
    adjective_position: Position | None = None

    @field_validator("language")
    @classmethod
    def _is_a_code(cls, language: str | None) -> str | None:
        if language is None:
            return None
        code = language.strip().lower().replace("_", "-").partition("-")[0]
        if code not in LANGUAGES:
            raise ValueError(f'{language} is no ISO 639-1 code. Give two letters, such as "en", "fr" or "de"')
        return code
