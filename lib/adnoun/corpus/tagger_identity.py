"""What decides how raw text is tagged, beside adnoun's own code. If it changes, the corpus step is stale."""

import importlib.util
import os
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, entry_points, version

from adnoun.core.fingerprint import fingerprint
from adnoun.io.listing.walking import InputFile, expand
from adnoun.settings.corpus import CorpusSettings


def tagger_versions(settings: CorpusSettings) -> dict[str, str]:
    """The versions of the libraries that supply the tagger's words, rules and model."""
    libraries = ["textblob", "lemminflect"]
    if settings.tagger != "bundled":
        libraries += ["spacy", "thinc", *([] if os.path.isabs(settings.tagger) else [settings.tagger])]
    versions = dict.fromkeys(libraries, "")
    for library in libraries:
        with suppress(PackageNotFoundError):  # the step says what to install
            versions[library] = version(library)
    return versions


def with_installed_models(key: str) -> str:
    """The key of a corpus with raw text in other languages, whose result depends on spaCy's installed models.

    Any other corpus keeps its plain key, so installing a model does not make it stale.
    """
    models = entry_points(group="spacy_models")
    return fingerprint(
        key, sorted((model.name, model.dist.version if model.dist else "") for model in models)
    )


def tagger_files(settings: CorpusSettings) -> list[InputFile]:
    """The files of a spaCy model, in its folder or its package."""
    folder = settings.tagger
    if folder != "bundled" and folder.isidentifier() and (package := importlib.util.find_spec(folder)):
        folder = next(iter(package.submodule_search_locations or []), "")
    if not os.path.isabs(folder):
        return []
    return [file for file in expand([folder]) if not file.name.endswith(".pyc")]
