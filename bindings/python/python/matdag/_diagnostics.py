"""Problems as exceptions and warnings."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeVar

T = TypeVar("T")


class Diagnostic(NamedTuple):
    """One problem, with its place in the author's terms."""

    severity: Literal["error", "warning", "note"]
    code: str
    """Its kind, such as `"unknown-op"`."""
    message: str
    file: str | None
    line: int | None
    column: int | None
    node: str | None
    """The authored node."""
    input: str | None
    """The input of that node."""
    suggestion: str | None
    """The name that was probably meant."""
    help: str | None
    text: str
    """All of it in one line."""

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """Bad input. `diagnostics` has every problem that was found, at least one of them an error."""

    __module__ = "matdag"

    def __init__(self, diagnostics: Iterable[Iterable[Any]]) -> None:
        self.diagnostics = tuple(map(Diagnostic._make, diagnostics))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class MaterialWarning(UserWarning):
    """There is a result, but perhaps not the one intended. `diagnostic` says why."""

    __module__ = "matdag"

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic
        super().__init__(diagnostic)


class MaterialNote(MaterialWarning):
    """Something worth knowing, such as which of several materials was taken."""

    __module__ = "matdag"


def warned(outcome: tuple[T, list[tuple[Any, ...]]]) -> T:
    """The result of a native call, after its warnings, which name the caller's line."""
    result, records = outcome
    if records:
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        for diagnostic in map(Diagnostic._make, records):
            category = MaterialNote if diagnostic.severity == "note" else MaterialWarning
            warnings.warn(category(diagnostic), stacklevel=level)
    return result
