"""A hash of all that a function's result can depend on, apart from files.

That is its code, and in turn every function, class and value that the code names, in this package
or in the user's own modules and notebooks. A library counts by its version. Comments, docstrings
and layout do not count.
"""

import dis
import sys
import sysconfig
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from inspect import isclass, isroutine
from pickle import PicklingError
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib

from analysis.errors import GazeError

LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# What Python, dataclasses and pydantic add to a class, which follows from the rest.
GENERATED = ("__", "_abc_", "model_")


def fingerprint(value: Any) -> str:
    """
    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 1) != fingerprint(lambda x: x + 2)
    True
    """
    return joblib.hash(_Tracer().describe(value))


class _Tracer:
    """Turns a value into plain data, describing each function and class once."""

    def __init__(self) -> None:
        self.seen: dict[Any, int] = {}

    def describe(self, value: Any) -> Any:
        if isinstance(value, dict):
            return [(self.describe(key), self.describe(item)) for key, item in value.items()]
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(joblib.hash(self.describe(item)) for item in value)
        if isinstance(value, str | bytes | int | float | None):
            return repr(value)
        if isinstance(value, CodeType):
            return self._code(value)
        if isinstance(value, partial):
            return self.describe([value.func, value.args, value.keywords])
        if isinstance(value, MethodType):
            return self.describe([value.__func__, value.__self__])
        if isinstance(value, property):
            return self.describe(value.fget)
        if isinstance(value, cached_property):
            return self.describe(value.func)
        if isinstance(value, ModuleType):
            return _library(value.__name__)
        if isclass(value) or isroutine(value) or hasattr(value, "__wrapped__"):
            return self._definition(value)
        if _is_library(type(value).__module__):
            return _hash(value)
        return [
            self.describe(type(value)),
            self.describe(getattr(value, "__dict__", None) or _hash(value)),
        ]

    def _definition(self, value: Any) -> Any:
        module = getattr(value, "__module__", None) or "builtins"
        if _is_library(module):
            return [_library(module), getattr(value, "__qualname__", "")]
        if value in self.seen:
            return self.seen[value]
        self.seen[value] = len(self.seen)
        if isclass(value):
            members = {
                name: member for name, member in vars(value).items() if _is_written(name, member)
            }
            return [value.__name__, self.describe(value.__bases__), self.describe(members)]
        wrapped = self.describe(getattr(value, "__wrapped__", None))
        return [self._function(value), wrapped] if isinstance(value, FunctionType) else wrapped

    def _function(self, function: FunctionType) -> Any:
        codes = _nested(function.__code__)
        names = list(dict.fromkeys(name for code in codes for name in code.co_names))
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        needs = [*enclosed, *_globals_and_imports(function, codes)]
        defaults = self.describe([function.__defaults__, function.__kwdefaults__])
        return [
            self._code(function.__code__),
            defaults,
            [self._need(need, names, ()) for need in needs],
        ]

    def _need(self, value: Any, names: list[str], parents: tuple[ModuleType, ...]) -> Any:
        """Of a module that is no library, only the members that the code names."""
        if not isinstance(value, ModuleType) or _is_library(value.__name__) or value in parents:
            return self.describe(value)
        members = [getattr(value, name) for name in names if hasattr(value, name)]
        return [self._need(member, names, (*parents, value)) for member in members]

    def _code(self, code: CodeType) -> Any:
        steps = [(step.opname, self.describe(step.argval)) for step in dis.get_instructions(code)]
        return [code.co_varnames, steps, code.co_exceptiontable]


def _nested(code: CodeType) -> list[CodeType]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [code, *(nested for constant in inner for nested in _nested(constant))]


def _globals_and_imports(function: FunctionType, codes: list[CodeType]) -> list[Any]:
    """A library that is imported as the code runs may be slow or absent, so it counts by name."""
    needs = []
    for code in codes:
        steps = list(dis.get_instructions(code))
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                needs.append(function.__globals__[step.argval])
            elif step.opname == "IMPORT_NAME":
                level = steps[place - 2].argval
                members = steps[place - 1].argval
                package = function.__globals__.get("__package__")
                name = resolve_name("." * level + step.argval, package)
                if not _is_library(name):
                    __import__(name, fromlist=members)
                    needs.append(import_module(name))
    return needs


def _is_written(name: str, member: Any) -> bool:
    if isinstance(member, FunctionType):
        return not name.startswith("model_")
    return not name.startswith(GENERATED)


def _is_library(module: str) -> bool:
    top = module.partition(".")[0]
    if top in ("analysis", "__main__"):
        return False
    if top in sys.stdlib_module_names:
        return True
    spec = sys.modules[top].__spec__ if top in sys.modules else find_spec(top)
    if spec is None:
        return top not in sys.modules
    places = [spec.origin or "", *(spec.submodule_search_locations or ())]
    return any(place.startswith(LIBRARY_FOLDERS) for place in places)


def _library(module: str) -> str:
    top = module.partition(".")[0]
    return f"{module} {getattr(sys.modules.get(top), '__version__', '')}"


def _hash(value: Any) -> str:
    try:
        return joblib.hash(value)
    except (PicklingError, TypeError) as error:
        raise GazeError(
            f"A result that depends on a {type(value).__name__} cannot be cached."
        ) from error
