"""Finding a user's model, and telling when it has changed."""

import hashlib
import importlib
import inspect
import pickle
import secrets
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_LIBRARIES = {Path(sysconfig.get_path(kind)) for kind in ("stdlib", "platstdlib", "purelib", "platlib")}
# The modules that were last loaded from beside a settings file.
_loaded_beside: set[str] = set()


def find(reference: str, folder: str | None = None) -> Any:
    """Import the object that "module:Name" names. A module in `folder` is read afresh each time."""
    module, _, name = reference.partition(":")
    searched, package = [str(folder)] if folder else [], module.partition(".")[0]
    importlib.invalidate_caches()
    is_beside = PathFinder.find_spec(package, searched) is not None
    # Python would hand back what it loaded before, from an older file or from another study's folder.
    for loaded in list(sys.modules):
        if loaded in _loaded_beside or (is_beside and loaded.partition(".")[0] == package):
            del sys.modules[loaded]
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path[:0] = searched
    sys.dont_write_bytecode = True  # cached bytecode misses an edit that is made within the same second
    try:
        return getattr(importlib.import_module(module), name)
    except Exception as error:  # it is the user's own code that runs here
        raise ValueError(
            f"cannot load the model {reference}: {error}. Install its module, or put it beside the settings"
        ) from None
    finally:
        del sys.path[: len(searched)]
        sys.dont_write_bytecode = wrote_bytecode
        _loaded_beside.clear()
        new = set(sys.modules) - before
        _loaded_beside.update(each for each in new if str(_search_folder(sys.modules[each])) in searched)


def describe(given: Any) -> dict[str, Any]:
    """The fields of `OwnModel` for a model, or for a class that makes one."""
    if not (hasattr(given, "can_score") and given.can_score()):
        raise ValueError(f"{given!r} is no model: subclass adnoun.Model and write `score`")
    model = given() if isinstance(given, type) else given
    kind = type(model)
    return {
        "name": getattr(model, "name", kind.__name__.lower()),
        "reference": f"{kind.__module__}:{kind.__qualname__}",
        "digest": _digest(model),
        "instance": model,
    }


def own_modules(model: Any) -> list[ModuleType]:
    """The modules that define a model, and the user's own modules that they import from."""
    classes = [kind for kind in type(model).__mro__[:-1] if not kind.__module__.startswith("adnoun.")]
    found = [module for module in dict.fromkeys(map(inspect.getmodule, classes)) if module]
    homes = [(module.__name__.partition(".")[0], _search_folder(module)) for module in found]
    for module in found:  # grows as it goes
        for value in list(vars(module).values()):
            other = inspect.getmodule(value) if callable(value) or inspect.ismodule(value) else None
            if other and other not in found and (folder := _search_folder(other)):
                package = other.__name__.partition(".")[0]
                if any(folder == home and (package == own or home not in _LIBRARIES) for own, home in homes):
                    found.append(other)
    return [module for module in found if module.__name__ in sys.modules]


def _search_folder(module: ModuleType) -> Path | None:
    """The entry of `sys.path` in which a module was found."""
    if not (file := getattr(module, "__file__", None)):
        return None
    depth = module.__name__.count(".") + hasattr(module, "__path__")
    return next(iter(Path(file).parents[depth:]), None)


def _digest(model: Any) -> str:
    """A hash of the model's attributes, its modules' source, and their loaded code, which may be older."""
    try:
        parts = [pickle.dumps(vars(model)), Path(inspect.getfile(type(model))).read_bytes()]
        for module in own_modules(model):
            parts += [Path(inspect.getfile(module)).read_bytes(), *map(str.encode, _loaded(module))]
    except (OSError, TypeError, AttributeError, pickle.PicklingError):
        # A notebook's cells have no source to compare, so its model never counts as current.
        return secrets.token_hex(10)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:20]


def _loaded(owner: Any, depth: int = 2) -> Iterator[str]:
    """The code and constants of a module and of its classes, without the paths that they came from."""
    for name, value in vars(owner).items():
        if inspect.isclass(value):
            if depth and value.__module__ == getattr(owner, "__module__", owner.__name__):
                yield from _loaded(value, depth - 1)
        elif callable(value) or isinstance(value, staticmethod | classmethod | property):
            function = inspect.unwrap(getattr(value, "fget", value))
            yield _as_text([getattr(function, part, None) for part in ("__code__", "__defaults__")])
        elif not name.startswith("__"):
            yield f"{name} = {_as_text(value)}"


def _as_text(value: Any) -> str:
    """A value as text that is the same in every process, unlike a set's order or an object's address."""
    if isinstance(value, CodeType):
        return _as_text([value.co_code, value.co_names, value.co_consts])
    if isinstance(value, set | frozenset):
        return repr(sorted(map(_as_text, value)))
    if isinstance(value, dict | list | tuple):
        return f"[{','.join(map(_as_text, value.items() if isinstance(value, dict) else value))}]"
    if hasattr(value, "tobytes"):  # an array
        return hashlib.sha256(value.tobytes()).hexdigest()
    return repr(value) if isinstance(value, str | bytes | int | float | None) else type(value).__name__
