"""Following a dotted name through the package, by its type hints, without calling anything."""

import inspect
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache, cached_property, reduce
from importlib import import_module
from pkgutil import walk_packages
from typing import get_args, get_origin, get_type_hints

import idiovox

NOT_IMPORTED = ("idiovox.__main__", "idiovox.web.")  # one runs the program, and one needs Flask


@cache
def modules():
    names = [each.name for each in walk_packages(idiovox.__path__, "idiovox.")]
    return [import_module(name) for name in names if not name.startswith(NOT_IMPORTED)]


@cache
def classes():
    """Every class by its bare name. A public one wins over another of that name."""
    defined = {
        name: each
        for module in modules()
        for name, each in vars(module).items()
        if inspect.isclass(each) and each.__module__ == module.__name__
    }
    return defined | {name: getattr(idiovox, name) for name in idiovox.__all__ if name[0].isupper()}


def returned(function):
    return get_type_hints(function, localns=classes()).get("return")


def item(hint):
    """The class in a hint such as list[Voice] or Attack | None."""
    while arguments := get_args(hint):
        is_mapping = get_origin(hint) in (dict, Mapping)
        hint = arguments[-1] if is_mapping else arguments[0]
    return hint


def member(owner, name):
    """An attribute. A field or a property stands for its type, and a function for its result."""
    owner = item(returned(owner) if inspect.isroutine(owner) else owner)
    own_fields = [each.name for each in fields(owner)] if is_dataclass(owner) else []
    if name in (*own_fields, *getattr(owner, "_fields", ())):
        return get_type_hints(owner, localns=classes())[name]
    match getattr(owner, name):
        case property(fget=getter) | cached_property(func=getter):
            return returned(getter)
        case found:
            return found


def follow(owner, dotted):
    return reduce(member, dotted.split("."), owner)


def resolve(dotted):
    """What a name under `idiovox` stands for. It raises AttributeError if there is none."""
    modules()  # which makes each an attribute of its package
    return follow(idiovox, dotted)
