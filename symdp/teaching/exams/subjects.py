"""The models of an exam file, each with its story, its settings and a symbol for each number that varies."""

import re
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import Any

import sympy

from symdp import catalog
from symdp.errors import SymdpError, suggestion
from symdp.formats import load
from symdp.formats.disk import as_path, expanded
from symdp.formats.files.document import Entries, Node
from symdp.formats.files.policies import inline_policy, load_policy
from symdp.model.labels import unknown
from symdp.model.mdp import MDP, PolicyLike
from symdp.model.question import instantiate
from symdp.model.validation import name_of
from symdp.teaching.exams import varying
from symdp.teaching.exams.entries import Keys, check_keys, list_in, mapping_in, rejoined, text_in, words_in
from symdp.teaching.exams.plan import Subject
from symdp.teaching.questions import SETTING, STRICTNESS, Examiner, File, rules_of, typed

OF_MODEL = ("model", "story", "show", *SETTING)
_SHOWN = ("figure", "table")


class Subjects:
    """The models ``by_name``, and the ``candidates`` that vary in them. The file's plain ``model`` has the name ""."""

    def __init__(self, file: File, root: Entries) -> None:
        self.file, self.root = file, root
        self.candidates: dict[str, tuple[sympy.Rational, ...]] = {}
        self.typed_as: dict[str, str] = {}  # each varied symbol's key
        self.in_decimals: set[str] = set()
        self.examiners: dict[str, Examiner] = {}
        sources = dict(self._sources())
        self.keys = {name: keys for name, (_, keys) in sources.items()}  # where each stands in the file
        models = self._varied({name: self._model(own.get("model"), *keys) for name, (own, keys) in sources.items()})
        self.by_name = {name: self._subject(name, models[name], *sources[name]) for name in sources}

    def _sources(self) -> Iterator[tuple[str, tuple[Mapping[str, Any], Keys]]]:
        """Yield each model's name, its entries, and the keys that lead to them."""
        if "models" not in self.root or "model" in self.root:
            yield "", (self.root, ())
        if "models" in self.root:
            with self.file.about("models", "models"):
                named = mapping_in(self.root["models"], "models by name, as in robot: {model: recycling_robot}")
            for name, given in named.items():
                own: Mapping[str, Any] = given if isinstance(given, Entries) else {"model": given}
                check_keys(self.file, own, OF_MODEL, f"model {name!r}", "models", name)
                yield name, (own, ("models", name))
        questions = self.root.get("questions")
        for key, given in questions.items() if isinstance(questions, Entries) else ():
            model = given.get("model") if isinstance(given, Entries) else None
            if isinstance(model, str) and (model in catalog.names() or as_path(model)) and not self._is_named(model):
                yield model, ({"model": model}, ("questions", key))

    def _is_named(self, model: str) -> bool:
        return model == self.root.get("model") or model in (self.root.get("models") or ())

    def _beside(self, text: str) -> Path:
        return self.file.path.parent / expanded(text)

    def _model(self, node: Node, *keys: Hashable) -> MDP:
        with self.file.about("model", *keys, "model"):
            if node is None:
                raise SymdpError("name a model file or a built-in model")
            if (name := text_in(node)) in catalog.names():
                return catalog.load(name)
            if name.isidentifier():
                raise SymdpError(f"{name!r} is neither a file nor a built-in model{suggestion(name, catalog.names())}")
            return load(self._beside(name))

    def _varied(self, models: dict[str, MDP]) -> dict[str, MDP]:
        """Read the candidates, and return the models with a symbol for each of their numbers that varies."""
        if self.root.get("vary") is None:
            return models
        with self.file.about("vary", "vary"):
            entries = mapping_in(self.root["vary"], "the candidates for each symbol, as in p: [1/4, 1/2]")
        for k, (key, node) in enumerate(entries.items(), 1):
            with self.file.about(f"vary {key}", "vary", key):
                name = f"varied_{k}" if varying.is_entry(key) else name_of(key)
                if name in self.candidates:
                    raise SymdpError(f"this is the same symbol as {self.typed_as[name]}")
                self.candidates[name], in_decimals = varying.candidates(node)
                self.typed_as[name] = key
                self.in_decimals |= {name} if in_decimals else set()
                places = rejoined(list_in(node.get("for"))) if isinstance(node, Entries) else []
                for entry in [key, *places] if varying.is_entry(key) else places:
                    models = _with_symbol(models, text_in(entry), name)
        return models

    def _subject(self, name: str, mdp: MDP, own: Mapping[str, Any], keys: Keys) -> Subject:
        inherited: dict[str, Any] = {key: self.root[key] for key in ("gamma", *STRICTNESS) if key in self.root}
        if name and isinstance(shared := self.root.get("at"), Entries):
            inherited["at"] = {key: value for key, value in shared.items() if name_of(key) in mdp._known_symbols}
        given = Entries()
        given.update(inherited | {key: own[key] for key in SETTING if key in own and keys[:1] != ("questions",)})
        defaults = typed(given)
        assert isinstance(defaults, dict)
        for key in filter(defaults.__contains__, (*SETTING, *STRICTNESS)):  # one by one, to say which is at fault
            with self.file.about("", *(keys if key in own else ()), key):
                if key == "policy":
                    defaults[key] = self.policy(mdp, defaults[key])
                Examiner(mdp, {}).options({"ask": "", key: defaults[key]})
                rules_of(defaults if key in STRICTNESS else {})
                instantiate(mdp, **{key: defaults[key]} if key in ("at", "gamma") else {})
                fixed = map(name_of, defaults[key] if key == "at" else [key, mdp.gamma] if key == "gamma" else ())
                if both := self.candidates.keys() & set(fixed):
                    raise SymdpError(f"{min(both)} is set here, and under vary too")
        if "gamma" in self.candidates and "gamma" not in mdp._known_symbols:
            defaults["gamma"] = "gamma"
        self.examiners[name] = examiner = Examiner(mdp, defaults)
        with self.file.about("show", *keys, "show"):
            show = own.get("show", self.root.get("show"))
            parts = None if show is None else tuple(text_in(part) for part in list_in(show) if part != "none")
            if strange := [part for part in parts or () if part not in _SHOWN]:
                raise SymdpError(unknown("part", strange[0], _SHOWN))
        with self.file.about("", *keys):
            story, place = words_in(self.file, own, "story", *keys), self.file.place(*keys, "model")
            return Subject(name, mdp, examiner.setting(defaults), story, parts, place)

    def policy(self, mdp: MDP, given: Any) -> PolicyLike:
        if isinstance(given, Entries):
            return inline_policy(mdp, _spelt(given))
        if (text := text_in(given)) in mdp.policies or not (as_path(text) or re.search("[=:]", text)):
            mdp.policy(text)
            return text
        return load_policy(mdp, self._beside(text)) if as_path(text) else inline_policy(mdp, text)


def _spelt(node: Node) -> str:
    """Return a mapping as the line that ``--policy`` takes, so that labels are found by their text."""
    if isinstance(node, Entries):
        return "{" + ", ".join(f"{key}: {_spelt(value)}" for key, value in node.items()) + "}"
    return text_in(node)


def _with_symbol(models: dict[str, MDP], entry: str, name: str) -> dict[str, MDP]:
    changed, errors = {}, []
    for key, mdp in models.items():
        try:
            changed[key] = varying.with_symbol(mdp, entry, mdp._known_symbols.get(name, sympy.Symbol(name)))
        except SymdpError as error:
            errors.append(error)
    if not changed:
        raise errors[0]
    return models | changed
