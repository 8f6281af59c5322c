"""From an exam file to its plan. An error names the file, the line and the cause."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import sympy

from symdp.checking.setting import Setting
from symdp.errors import ReadError, SymdpError
from symdp.formats.files.document import Entries, Items, Node
from symdp.model.labels import unknown
from symdp.model.question import instantiate
from symdp.model.validation import name_of
from symdp.syntax.reader import read_expression
from symdp.teaching.exams import varying
from symdp.teaching.exams.entries import Keys, check_keys, count, list_in, mapping_in, rejoined, text_in, words_in
from symdp.teaching.exams.plan import NUMBER_WISHES, Item, Plan, Wish, discount_name
from symdp.teaching.exams.story import Teller
from symdp.teaching.exams.subjects import OF_MODEL, Subjects
from symdp.teaching.exams.variant import known_values
from symdp.teaching.questions import OPTIONS, STRICTNESS, Examiner, File, flag, rules_of, typed

_OF_WORKING = ("notation", "detail", "rounded")
_OF_EXAM = (
    *("title", "instructions", "models", "vary", "want", "fair", "questions", "variants", "seed", "students"),
    *(*OF_MODEL, *STRICTNESS, *_OF_WORKING, "credit"),
)
_OF_QUESTION = ("text", "points", "model", "want", "free", "lines", "choices", "credit")
_WISHES = (*NUMBER_WISHES, "unique", "breakpoint")
_OVER_A_RANGE = re.compile(r"\s*(?:threshold|breakpoint)s?\b|.*\b(?:is|are)\s+optimal\b", re.IGNORECASE)


def is_exam(file: File) -> bool:
    """Tell an exam from a model, or from a file of questions alone."""
    return isinstance(file.root, Entries) and isinstance(file.root.get("questions"), Entries | Items)


def read_plan(file: File) -> Plan:
    return _Reader(file).plan()


class _Reader:
    def __init__(self, file: File) -> None:
        self.file = file
        with file.about(""):
            self.root = mapping_in(file.root, "an exam, with the keys model and questions")
            if "questions" not in self.root and not self.root.keys() & {"title", "model", "models"}:
                raise SymdpError("this is not an exam, which has the keys model and questions")
        check_keys(self.file, self.root, _OF_EXAM, "")
        self.models = Subjects(file, self.root)

    def plan(self) -> Plan:
        root, file = self.root, self.file
        wishes = tuple(self._wishes(root.get("want"), "want"))
        with file.about("questions", "questions"):
            if isinstance(questions := root.get("questions"), Items):
                listed, questions = rejoined(questions), Entries()
                questions.update((f"q{k}", question) for k, question in enumerate(listed, 1))
            questions = mapping_in(questions, "the questions by name, as in q1: {ask: v_*(s)}")
        items = tuple(self._item(name, given, wishes) for name, given in questions.items())
        with file.about("fair", "fair"):
            if not isinstance(fair := flag(root.get("fair", True)), bool):
                raise SymdpError(f"expected true or false, not {fair!r:.60}")
        plan = Plan(
            words_in(self.file, root, "title") or "Exam",
            items,
            self.models.candidates,
            tuple(wish for wish in wishes if wish.kind not in NUMBER_WISHES),
            fair,
            words_in(self.file, root, "instructions"),
            frozenset(self.models.in_decimals),
            {key: name for name, key in self.models.typed_as.items() if varying.is_entry(key)},
            self._working(),
            file,
            root.get("credit"),
        )
        self._check_symbols(plan)
        self._check_texts(plan)
        return plan

    def _item(self, name: str, node: Node, wishes: tuple[Wish, ...]) -> Item:
        keys, what, subjects = ("questions", name), f"question {name!r}", self.models.by_name
        given = typed(node)
        own: dict[str, Any] = given if isinstance(given, dict) else {"ask": given}
        check_keys(self.file, own, (*OPTIONS, *_OF_QUESTION), what, *keys)

        def about(key: str) -> Any:
            return self.file.about(f"{what}: {key}", *keys, key)

        with about("model"):
            chosen = (
                next(iter(subjects)) if own.get("model") in (None, self.root.get("model")) else text_in(own["model"])
            )
            if chosen not in subjects:
                raise SymdpError(unknown("model", chosen, filter(None, subjects)))
        subject, examiner = subjects[chosen], self.models.examiners[chosen]
        for key in filter(own.__contains__, ("ask", "answer", "text")):
            with about(key):
                text_in(own[key])
        with about("policy"):
            own |= {"policy": self.models.policy(subject.mdp, own["policy"])} if "policy" in own else {}
        with about("points"):
            if (points := varying.rational(own.get("points", "1"))) < 0:
                raise SymdpError(f"expected 0 or more, not {points}")
        with about("lines"):
            lines = count(own["lines"], 0, 40) if "lines" in own else None
        with about("choices"):
            choices = count(own["choices"], 2, 10) if "choices" in own else None
        mine = tuple(self._wishes(own.get("want"), *keys, "want"))
        if "want" not in own or (mine and not any(wish.kind in NUMBER_WISHES for wish in mine)):
            mine += tuple(wish for wish in wishes if wish.kind in NUMBER_WISHES)
        with self.file.about(what, *keys):
            options = examiner.options({key: own[key] for key in OPTIONS if key in own})
            rules_of(options)
            item = Item(name, subject, options, None, own.get("text", ""), points, (), mine, lines, choices)
            free = [name_of(text_in(symbol)) for symbol in list_in(own.get("free"))]
            item = item if "answer" in own else self._set(item, examiner, free, "gamma" in own)
        return replace(item, place=f"{self.file.place(*keys)}: {what}", credit=own.get("credit"))

    def _set(self, item: Item, examiner: Examiner, free: list[str], own_discount: bool) -> Item:
        """Give a question its setting. One about a range leaves the discount free, if nothing else is."""
        mdp, options = item.subject.mdp, dict(item.options)
        discount = discount_name(mdp)
        if own_discount:
            options["at"] = {key: x for key, x in (options["at"] or {}).items() if name_of(key) != discount} or None
        left = {name_of(symbol) for symbol in examiner.setting(options).mdp.symbols} - self.models.candidates.keys()
        if not free and not left and _OVER_A_RANGE.match(options["ask"]):
            free = ["gamma" if "gamma" in self.models.candidates else discount]
        if strange := [name for name in free if name not in (*mdp._known_symbols, "gamma")]:
            raise SymdpError(f"free: {unknown('symbol', strange[0], mdp._known_symbols)}")
        options["at"] = {key: x for key, x in (options["at"] or {}).items() if name_of(key) not in free} or None
        if discount in free or "gamma" in free:
            options["gamma"] = None if mdp.gamma.is_Symbol and discount in free else "gamma"
        return replace(item, setting=examiner.setting(options), free=tuple(free))

    def _wishes(self, node: Any, *keys: Hashable) -> Iterator[Wish]:
        entries = [{key: node[key]} for key in node] if isinstance(node, Entries) else rejoined(list_in(node))
        for k, entry in enumerate(entries):
            place = (*keys, next(iter(entry)) if isinstance(node, Entries) else k)
            with self.file.about("want", *place):
                pairs = entry.items() if isinstance(entry, dict) else [(text_in(entry), None)]
                found = [_wish(word, value) for word, value in pairs if flag(value) is not False]
            yield from (replace(wish, place=self.file.place(*place)) for wish in found)

    def _working(self) -> dict[str, Any]:
        working: dict[str, Any] = {}
        for key in filter(self.root.__contains__, _OF_WORKING):
            from symdp.present.working.derivation import derive

            with self.file.about(key, key):
                working[key] = count(self.root[key], 0, 20) if key == "rounded" else text_in(self.root[key])
                derive("return", **{key: working[key]})
        return working

    def _check_symbols(self, plan: Plan) -> None:
        """Refuse a varied name that nothing uses, and a candidate outside its symbol's own range."""
        settings = [s.setting for s in plan.subjects] + [item.setting for item in plan.items if item.setting]
        symbols = {name_of(x) for setting in settings for x in setting.mdp._known_symbols.values()}
        symbols |= {name_of(x) for setting in settings if setting.policy for x in setting.policy.symbols}
        for item in (item for item in plan.items if item.setting is None):
            with self.file.about(f"question {item.name!r}", "questions", item.name, "answer"):
                symbols |= set(map(name_of, read_expression(item.options["answer"]).free_symbols))
        for name, values in self.models.candidates.items():
            with self.file.about("vary", "vary", self.models.typed_as[name]):
                if name not in symbols:
                    cure = "; to vary a number of the model, point at it, as in r(s, a) or p(s' | s, a)"
                    raise SymdpError(unknown("symbol", name, sorted(symbols)) + (cure if len(symbols) < 2 else ""))
                for mdp in (s.setting.mdp for s in plan.subjects if name in s.setting.mdp._known_symbols):
                    try:
                        for value in (min(values), max(values)):
                            instantiate(mdp, at={name: value})
                    except SymdpError as error:
                        raise SymdpError(str(error).replace(name, self.models.typed_as[name])) from None

    def _check_texts(self, plan: Plan) -> None:
        texts: list[tuple[str, Setting, Keys]] = [(plan.instructions, plan.subjects[0].setting, ("instructions",))]
        texts += [(each.story, each.setting, (*self.models.keys[each.name], "story")) for each in plan.subjects]
        texts += [(item.text, item.base, ("questions", item.name, "text")) for item in plan.items]
        unset = {name: sympy.Symbol(name) for name in plan.candidates}
        for text, setting, place in texts:
            with self.file.about(str(place[-1]), *place):
                Teller(known_values(setting, unset), plan.in_decimals, plan.spellings).blocks(text)


def _wish(word: str, value: Any) -> Wish:
    if found := re.fullmatch(r"(decimals|denominators)\s*(?:<=|≤|=)?\s*(\d+)", word):
        word, value = found.groups()
    if word == "decimals":
        return Wish("decimals", f"decimals: {value}", count(value, 0, 12))
    if word == "denominators":
        return Wish("denominators", f"denominators: {value}", count(value, 1, 10**9))
    plain = value is None or flag(value) is True
    if word == "breakpoint":
        return Wish("breakpoint", word) if plain else Wish("breakpoint", f"{word}: {value}", name_of(text_in(value)))
    if word in ("whole", "unique"):
        if not plain:
            raise SymdpError(f"{word} takes no value")
        return Wish("whole" if word == "whole" else "unique", word)
    if value is not None or word.isidentifier():
        raise ReadError(unknown("wish", word, _WISHES))
    return Wish("condition", word)
