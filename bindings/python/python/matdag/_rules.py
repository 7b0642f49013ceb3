"""Rewrite rules as text."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from . import _native


class Rule(NamedTuple):
    """A rewrite rule."""

    name: str
    group: str
    assumes: str
    """What it assumes about floats."""
    laws: tuple[str, ...]


class Verdict(NamedTuple):
    """What testing one law found."""

    rule: str
    finding: str
    """`"holds"`, `"false"`, `"untested"`, or `"unreachable"` if a built-in rule comes first."""
    text: str
    """In words, with the counterexample to a false law."""

    def __str__(self) -> str:
        return self.text


class Rules:
    """Laws for the optimiser, each a line `name: left => right`. Pass them as `rules=`.

    Their group, for `disable` and experiments, is `name`.
    """

    __module__ = "matdag"

    def __init__(self, text: str, name: str = "python") -> None:
        self._read(_native.Source(f"{name}.rules", text.encode()))

    def _read(self, source: _native.Source) -> None:
        self._source = source
        self._native = _native.Rules(source)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Rules:
        """The rules of a file. Their group is its stem."""
        rules = cls.__new__(cls)
        rules._read(_native.Source.open(path))
        return rules

    @staticmethod
    def built_in() -> list[Rule]:
        """The rules that the optimiser always has."""
        return list(_described(_native.Rules(None)))

    def verify(self) -> list[Verdict]:
        """Tests each law on awkward and random values. Nothing else does."""
        return [Verdict(*fields) for fields in self._native.verify()]

    def __iter__(self) -> Iterator[Rule]:
        return _described(self._native)

    def __repr__(self) -> str:
        return f"<matdag.Rules {[rule.name for rule in self]}>"


def _described(rules: _native.Rules) -> Iterator[Rule]:
    for name, group, assumes, laws in rules.describe():
        yield Rule(name, group, assumes, tuple(laws))
