"""Which encoder a study uses, if any. Importing this is quick, and only `prepare_for` downloads."""

from pathlib import Path

from adnoun.core.errors import UserError
from adnoun.encoder.models import DEFAULT_ENCODER, model_version, prepare_encoder, read_record
from adnoun.settings.idioms import NO_ENCODER, IdiomsSettings
from adnoun.settings.language import ENGLISH


def chosen_encoder(settings: IdiomsSettings, language: str) -> str | None:
    """The encoder's name or folder for texts in this language, or None for a study of the corpus alone."""
    if settings.encoder is None:
        return DEFAULT_ENCODER if language == ENGLISH else None
    return None if settings.encoder == NO_ENCODER else settings.encoder


def encoder_version(settings: IdiomsSettings) -> list[object]:
    """What stands for `settings.encoder` in a fingerprint. It holds no path, and needs no network."""
    if settings.encoder == NO_ENCODER:
        return [NO_ENCODER]
    return [settings.encoder is None, *model_version(settings.encoder or DEFAULT_ENCODER)]


def prepare_for(settings: IdiomsSettings, language: str) -> Path | None:
    """The folder of the study's encoder, ready to run. A UserError says why the study cannot use it."""
    if (model := chosen_encoder(settings, language)) is None:
        return None
    folder = prepare_encoder(model)
    if settings.encoder and not settings.labels and needs_own_classifier(folder, language):
        raise UserError(
            f"adnoun's classifier of literal uses is for English and the encoder {DEFAULT_ENCODER}, so it "
            f'cannot serve {read_record(folder).name} on texts in "{language}". Give idioms.labels, to which '
            'a classifier is then fitted, or remove idioms.encoder, or set it to "none".'
        )
    return folder


def needs_own_classifier(folder: Path, language: str) -> bool:
    """Whether the shipped classifier is of no use with this encoder, in this language."""
    from adnoun.encoder.literalness import shipped_classifier

    return language != ENGLISH or not shipped_classifier().suits(read_record(folder))
