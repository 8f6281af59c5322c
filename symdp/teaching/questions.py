"""Questions as a lecturer writes them, in an exam or in a file of their own, and how they are put to the checker."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symdp.checking.asking import Question
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.subjects import setting_for
from symdp.errors import LimitError, ReadError, SymdpError, suggestion
from symdp.formats.files.document import Entries, Node, line_of, read_document

SETTING = ("policy", "at", "gamma", "minimize")
STRICTNESS = ("exact", "digits", "tolerance")
OPTIONS = ("ask", "answer", *SETTING, *STRICTNESS)

_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class File:
    """A parsed file, which can say where a fault is."""

    path: Path
    root: Node

    @classmethod
    def read(cls, path: Path) -> "File":
        return cls(path, read_document(path))

    def place(self, *keys: Hashable) -> str:
        line = line_of(self.root, keys)
        return f"{self.path}, line {line}" if line else str(self.path)

    @contextmanager
    def about(self, what: str, *keys: Hashable) -> Iterator[None]:
        """Put the file, the line to which the keys lead, and ``what`` before an error's cause."""
        try:
            yield
        except SymdpError as error:
            if str(error).startswith((f"{self.path}, line ", f"{self.path}: ")):
                raise
            kind = LimitError if isinstance(error, LimitError) else ReadError
            raise kind(": ".join(filter(None, (self.place(*keys), what, str(error))))) from None


def refuse_unknown(given: Mapping[str, object], keys: tuple[str, ...]) -> None:
    if strange := [key for key in given if key not in keys]:
        hint = suggestion(strange[0], keys) or f"; the keys are {', '.join(keys)}"
        if given[strange[0]] is None and strange[0] != next(iter(given)):
            hint = "; inside { }, text with a comma goes in quotes"
        raise SymdpError(f"unknown key {strange[0]!r}{hint}")


def flag(text: object) -> object:
    """Return the flag that a file's text spells, and anything else as it is."""
    return _FLAGS.get(str(text).lower(), text)


def typed(question: object) -> object:
    """Turn the text of a file's options into flags and counts, and rejoin what YAML cut at the comma of q(s, a)."""
    if not isinstance(question, Entries):
        return question
    options: dict[str, object] = {}
    for key, value in question.items():
        last = next(reversed(options), "")
        if value is None and is_open(options.get(last)):
            options[last] = f"{options[last]}, {key}"
        elif key == "digits" and re.fullmatch(r"[0-9]{1,6}", str(value)):
            options[key] = int(str(value))
        else:
            options[key] = flag(value) if key in ("exact", "minimize") else value
    return options


def is_open(text: object) -> bool:
    """Say whether this is text with a bracket yet to be closed."""
    return isinstance(text, str) and text.count("(") > text.count(")")


class Examiner:
    """Sets questions. Those with the same policy and values share what is solved for them."""

    def __init__(self, subject: object, defaults: Mapping[str, Any]) -> None:
        self.subject, self.defaults = subject, dict(defaults)
        self._settings: list[tuple[list[Any], Setting]] = []

    def setting(self, options: Mapping[str, Any]) -> Setting:
        key = [options.get(name) for name in SETTING]
        found = next((setting for known, setting in self._settings if known == key), None)
        if found is None:
            self._settings.append((key, found := setting_for(self.subject, *key)))
        return found

    def options(self, given: object) -> dict[str, Any]:
        """Return a question's options, checked, with the defaults in place of those that it lacks."""
        own: Mapping[str, Any] = given if isinstance(given, Mapping) else {"ask": given}
        refuse_unknown(own, OPTIONS)
        if ("ask" in own) == ("answer" in own):
            raise SymdpError("give either ask, such as v_*(s), or the answer itself")
        if wrong := next((key for key in ("exact", "minimize") if not isinstance(own.get(key, False), bool)), None):
            raise SymdpError(f"{wrong}: expected true or false, not {own[wrong]!r}")
        if not isinstance(own.get("at") or {}, Mapping):
            raise SymdpError("at: expected a mapping from parameters to values")
        options = self.defaults | (dict.fromkeys(STRICTNESS) if own.keys() & set(STRICTNESS) else {}) | dict(own)
        inherited = {} if "answer" in own else self.defaults.get("at") or {}
        return options | {"at": {**inherited, **(own.get("at") or {})} or None}

    def question(self, given: object) -> Question:
        options = self.options(given)
        if "answer" in options:
            setting = setting_for(options["answer"], None, options["at"], options.get("gamma"))
            return Question(setting, "", rules_of(options))
        return Question(self.setting(options), options["ask"], rules_of(options))


def rules_of(options: Mapping[str, Any]) -> Rules:
    return Rules.of(bool(options.get("exact")), options.get("digits"), options.get("tolerance"))
