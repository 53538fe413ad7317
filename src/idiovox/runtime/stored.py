"""Trained objects as JSON and arrays, so that loading one never runs code."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
_CLASSES: dict[str, Any] = {}
_TAGS: dict[type, str] = {}


def stored(tag: str) -> Callable[[type[T]], type[T]]:
    """Let a dataclass be saved. Its tag and its field names are part of the model format."""

    def register(cls: type[T]) -> type[T]:
        _CLASSES[tag], _TAGS[cls] = cls, tag
        return cls

    return register


def stored_class(tag: str) -> Any:
    """The class with this tag, or None."""
    return _CLASSES.get(tag)


def pack(value: Any, arrays: dict[str, np.ndarray], name: str = "") -> Any:
    """Turn a value into plain JSON data, moving its arrays into `arrays`."""

    def members(items: Mapping[str, Any]) -> dict[str, Any]:
        return {key: pack(item, arrays, f"{name}/{key}") for key, item in items.items()}

    if isinstance(value, np.ndarray):
        arrays[name] = np.asarray(value, order="C")
        return {"array": name}
    if type(value) in _TAGS:
        state = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"class": _TAGS[type(value)], "fields": members(state)}
    if isinstance(value, Mapping):
        return {"mapping": members(value)}
    if isinstance(value, tuple | list):
        return [pack(item, arrays, f"{name}/{index}") for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def unpack(data: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """Undo `pack`. Sequences come back as tuples."""
    match data:
        case {"array": name}:
            return arrays[name]
        case {"class": tag, "fields": state}:
            return _CLASSES[tag](**{key: unpack(item, arrays) for key, item in state.items()})
        case {"mapping": items}:
            return {key: unpack(item, arrays) for key, item in items.items()}
        case list():
            return tuple(unpack(item, arrays) for item in data)
    return data
