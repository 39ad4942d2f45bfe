"""The section [idioms]: the phrases and their models."""

import os
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationInfo, field_validator

from adnoun.settings.base import Encoding, Location, Section, resolve

NO_ENCODER = "none"

# The samplers compute in float32, which this range keeps clear of underflow and overflow.
Prior = Annotated[float, Field(ge=1e-6, le=1e6)]


class IdiomsSettings(Section):
    phrases: Location | None = None
    words: list[str] = Field([])
    ratings: Location | None = None
    labels: Location | None = None
    encoding: Encoding = "utf-8"

    discover: PositiveInt = 3000
    min_sentences: PositiveInt = 10
    phrase_sentences: int = Field(1000, ge=50)
    word_sentences: int = Field(3000, ge=50)
    period_length: PositiveInt = 10

    encoder: str | None = None  # unset: the default model for English, and none for other languages
    encoder_uses: PositiveInt = 100
    period_uses: NonNegativeInt = 40
    label_all: bool = False
    sense_sentences: int = Field(1000, ge=50, le=10_000)
    sense_words: NonNegativeInt = 10

    embeddings: bool = True
    embedding_tokens: int = Field(50_000_000, ge=1000, le=200_000_000)

    senses: int = Field(3, ge=1, le=50)
    infer_senses: bool = False
    max_senses: int = Field(8, ge=2, le=50)
    concentration: Prior = 1.0
    alpha: Prior = 0.1
    beta: Prior | None = None
    smoothing: float | None = Field(None, ge=1, le=1e7)
    gamma: Prior = 1.0
    delta: Prior = 1.0
    word_sweeps: int = Field(60, ge=8)
    phrase_sweeps: int = Field(200, ge=8)
    seed: NonNegativeInt = 0

    @field_validator("encoder")
    @classmethod
    def _name_or_folder(cls, encoder: str | None, info: ValidationInfo) -> str | None:
        if encoder is None:
            return None
        if encoder.strip().lower() == NO_ENCODER:
            return NO_ENCODER
        folder = resolve(encoder, info)
        is_folder = encoder.startswith((".", "~")) or (info.context and os.path.isdir(folder))
        return folder if is_folder else encoder.strip()
