"""adnoun: adjective-noun phrases in large corpora.

    import adnoun

    results = adnoun.run("study.toml")      # or adnoun.load("work")
    results.predict("economy")
    results.chart("by-period").save("precision.pdf")

    adnoun.detect("spill the beans", "She finally spilled the beans.")      # needs no run

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from adnoun.api import Results, check, detect, detect_file, load, run
    from adnoun.chaining.in_memory import evaluate
    from adnoun.chaining.models import Model
    from adnoun.core.errors import UserError
    from adnoun.idioms.in_memory import study_idioms
    from adnoun.report.chart import Chart
    from adnoun.vectors.space import Vectors

__all__ = [
    "Chart",
    "Model",
    "Results",
    "UserError",
    "Vectors",
    "check",
    "detect",
    "detect_file",
    "evaluate",
    "load",
    "run",
    "study_idioms",
]
_HOMES = {
    "Chart": "report.chart",
    "Model": "chaining.models",
    "UserError": "core.errors",
    "Vectors": "vectors.space",
    "evaluate": "chaining.in_memory",
    "study_idioms": "idioms.in_memory",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'adnoun' has no attribute {name!r}")
    return getattr(import_module(f"adnoun.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
