"""Going through the candidates in the seed's order, for variants that meet the wishes and differ in their answers."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from hashlib import sha256
from itertools import chain, islice
from math import prod

from symdp.algebra.numbers.roots import to_rational
from symdp.model.notes import log
from symdp.present.parts.words import counted
from symdp.teaching.exams.plan import Plan
from symdp.teaching.exams.searching.wishes import RANGES, SOLVING, Candidate, Group, Judge
from symdp.teaching.exams.variant import Variant

# Limits are in effort and not in seconds, so that every machine finds the same variants
PATIENCE = 100_000  # without a new variant, after which the search ends

_SURVEY = 600  # before the first is chosen, to learn which actions can be optimal
_LOOK_AHEAD = 2400, 30  # spent on looking for a rarer optimal action: in all, and more for each variant
_POOL = 2000, 50_000  # the most candidates that students draw from, and the effort of finding them
_SAMPLE = 300  # the candidates on which every wish is tried, to say which rules out most
_TURNS_TO_A_REPORT = 20_000


def drawn(size: int, *source: object) -> int:
    """Return a number below ``size`` that depends only on ``source``, in every process and version of Python."""
    return int.from_bytes(sha256(":".join(map(str, source)).encode(errors="replace")).digest()) % size


def permutation(size: int, *source: object) -> Iterator[int]:
    """Yield the numbers below ``size`` in a random order, by Fisher and Yates, storing only those that moved."""
    moved: dict[int, int] = {}
    for k in range(size):
        other = k + drawn(size - k, *source, k)
        yield moved.get(other, other)
        moved[other] = moved.pop(k, k)


class Search:
    """The candidates of a plan. ``waiting`` has those that passed the quick checks, by their optimal actions."""

    def __init__(self, plan: Plan, seed: int, patience: int = PATIENCE) -> None:
        self.plan, self.seed, self.patience, self.judge = plan, seed, patience, Judge(plan)
        self.total = prod(map(len, plan.candidates.values()))
        self.waiting: dict[Group, deque[Candidate]] = {}
        self._columns = [sorted(map(to_rational, plan.candidates[name])) for name in self.judge.compiler.names]
        self._seen: set[int] = set()
        self._members: dict[Group, list[int]] = {}
        self._turn = 0
        self._verdicts: dict[Candidate, bool] = {}
        self._stream = permutation(self.total, seed)
        probes = list(islice(filter(self.judge.in_range, islice(self._candidates(), patience)), 5))
        self._is_possible = bool(probes)
        if probes:
            self.judge.prepare(probes)

    def _candidate(self, index: int) -> Candidate:
        """Return a candidate by its number, which has a digit for each symbol."""
        point = []
        for values in self._columns:
            index, digit = divmod(index, len(values))
            point.append(values[digit])
        return Candidate(self.judge, tuple(point))

    def _candidates(self) -> Iterator[Candidate]:
        return map(self._candidate, permutation(self.total, self.seed))

    def _neighbour(self, group: Group) -> int:
        """Return one of a group with one value changed. Where a group is rare, that is the likeliest way to another."""
        members, sizes = self._members[group], list(map(len, self._columns))
        chance, member = divmod(drawn(2**128, self.seed, "neighbour", self._turn), len(members))
        chance, k = divmod(chance, len(sizes))
        unit = prod(sizes[:k])
        return members[member] + (chance % sizes[k] - members[member] // unit % sizes[k]) * unit

    def _advance(self, near: Group | None = None) -> bool:
        """Try one more candidate, if there is one: by turns the next in order, and one ``near`` a group."""
        judge = self.judge
        if not self._is_possible or len(self._seen) == self.total:
            return False
        self._turn += 1
        judge.effort += 1
        index = self._neighbour(near) if near and self._turn % 4 else next(self._stream)
        if index not in self._seen:
            self._seen.add(index)
            candidate = self._candidate(index)
            if judge.in_range(candidate) and not any(judge.objections(candidate, judge.quick)):
                group = judge.group(candidate)
                self.waiting.setdefault(group, deque()).append(candidate)
                self._members.setdefault(group, []).append(index)
        if self._turn % _TURNS_TO_A_REPORT == 0:
            log.info(f"trying candidate {len(self._seen):,} of {self.total:,}")
        return True

    def _is_good(self, candidate: Candidate) -> bool:
        if candidate not in self._verdicts:
            self.judge.effort += 2
            self._verdicts[candidate] = not any(self.judge.objections(candidate, self.judge.slow))
        return self._verdicts[candidate]

    def variants(self) -> Iterator[Variant]:
        """Yield variants, each with the optimal actions that have come up least. Repeated answers come last."""
        judge = self.judge
        uses: Counter[Hashable] = Counter()
        failures: Counter[Group] = Counter()  # in a row; a group that a slow check always fails must not hog the search
        answers, repeats = set(), []
        latest, allowance = 0, _LOOK_AHEAD[0]

        def rank(group: Group) -> tuple[int, int]:
            penalty = failures[group] ** 2 // 100
            return uses["asked", group[0]] + penalty, uses[group] + penalty

        while judge.effort < _SURVEY and self._advance():
            pass
        while judge.effort - latest < self.patience:
            ready = min((group for group in self.waiting if self.waiting[group]), key=rank, default=None)
            wanted = min(self.waiting, key=rank, default=None)
            # The actions that are asked for matter most, so only they get all the allowance
            depth = 2 if allowance > _LOOK_AHEAD[0] else 1
            if ready is None or (allowance > 0 and wanted and rank(ready)[:depth] > rank(wanted)[:depth]):
                before = judge.effort
                has_more = self._advance(wanted)
                allowance -= judge.effort - before if ready else 0
                if has_more:
                    continue
                if ready is None:
                    break
            candidate = self.waiting[ready].popleft()
            if not self._is_good(candidate):
                failures[ready] += 1
            elif (key := tuple(tuple(judge.entries(item, candidate)) for item in self.plan.items)) in answers:
                repeats.append(candidate.variant)
                failures[ready] += 1
                if len(repeats) > _SAMPLE:  # few answers are possible
                    latest = judge.effort
                    yield repeats.pop(0)
            else:
                answers.add(key)
                uses.update([("asked", ready[0]), ready])
                failures[ready], latest, allowance = 0, judge.effort, allowance + _LOOK_AHEAD[1]
                yield candidate.variant
        yield from repeats

    def draw(self, student: str) -> Variant | None:
        """Return a student's own variant. Each set of optimal actions is as likely as any other."""
        found = sum(map(len, self.waiting.values()))
        while not self._verdicts and found < _POOL[0] and self.judge.effort < (_POOL[1] if found else self.patience):
            if not self._advance():
                break
            found = sum(map(len, self.waiting.values()))
        asked: dict[Hashable, list[deque[Candidate]]] = {}
        for group, candidates in self.waiting.items():
            asked.setdefault(group[0], []).append(candidates)
        groups = list(asked.values())
        for k in permutation(len(groups), self.seed, student):
            pool = list(chain.from_iterable(groups[k]))
            for j in permutation(len(pool), self.seed, student, k):
                if self._is_good(pool[j]):
                    return pool[j].variant
        return None

    def shortfall(self, found: int, wanted: int) -> str:
        """Say how many variants there are, and what rules out the other candidates."""
        judge, tally, sample = self.judge, Counter[str](), 0
        limit = judge.effort + 3 * SOLVING * _SAMPLE
        for candidate in islice(self._candidates(), _SAMPLE):
            checks = [*judge.quick, *judge.slow]
            tally.update(
                list(dict.fromkeys(judge.objections(candidate, checks))) if judge.in_range(candidate) else [RANGES]
            )
            sample += 1
            if judge.effort > limit:
                break
        among = f"{len(self._seen):,} tried, of " if 0 < len(self._seen) < self.total else ""
        told = f"found {counted(found, 'variant')}, not {wanted:,}, among {among}{counted(self.total, 'candidate')}"
        if not tally:
            return f"{told}; give more candidates under vary"
        ((worst, most),) = tally.most_common(1)
        of = f"{most:,} of {'them' if sample == self.total else f'a sample of {sample:,}'}"
        return f"{told}. What rules out most, {of}, is {worst}. Ease that, or give more candidates under vary"
