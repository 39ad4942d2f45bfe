"""Finding a user's model, and telling when it has changed."""

import hashlib
import importlib
import inspect
import marshal
import pickle
import secrets
import sys
from typing import Any


def find(reference: str, folder: str | None = None) -> Any:
    """What "module:Name" names. The module may lie in `folder`, beside the settings file."""
    module, _, name = reference.partition(":")
    searched = [str(folder)] if folder else []
    sys.path[:0] = searched
    try:
        importlib.invalidate_caches()
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ValueError(
            f"cannot load the model {reference}: {error}. Install its module, or put it beside the settings"
        ) from None
    finally:
        del sys.path[: len(searched)]


def describe(given: Any) -> dict[str, Any]:
    """The fields of `OwnModel` for a model, or for a class that makes one."""
    from adnoun.chaining.models import Model

    model = given() if isinstance(given, type) and issubclass(given, Model) else given
    if not isinstance(model, Model) or type(model).score is Model.score:
        raise ValueError(f"{given!r} is no model: subclass adnoun.chaining.models.Model and write `score`")
    kind = type(model)
    return {
        "name": getattr(model, "name", kind.__name__.lower()),
        "reference": f"{kind.__module__}:{kind.__qualname__}",
        "digest": _digest(model),
        "instance": model,
    }


def own_classes(model: Any) -> list[type]:
    """The model's class and those of its bases that the user wrote."""
    return [kind for kind in type(model).__mro__[:-1] if not kind.__module__.startswith("adnoun.")]


def _digest(model: Any) -> str:
    """Of its attributes, its modules' source, and its loaded code, which may be older than that source."""
    try:
        parts = [pickle.dumps(vars(model))]
        for kind in own_classes(model):
            parts.append(inspect.getsource(sys.modules[kind.__module__]).encode())
            methods = filter(inspect.isfunction, vars(kind).values())
            parts += [marshal.dumps(method.__code__, 2) for method in methods]
    except (OSError, TypeError, KeyError, AttributeError, pickle.PicklingError):
        # A notebook's cells have no source to compare, so its model never counts as current.
        return secrets.token_hex(10)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:20]
