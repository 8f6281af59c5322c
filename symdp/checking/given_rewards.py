"""Returns whose rewards the claim itself gives, as in R_1 = 2, R_2 = R_3 = ... = 7."""

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr

from symdp.analysis.returns.discounted import Returns, returns
from symdp.checking.setting import Setting
from symdp.errors import LimitError
from symdp.syntax.claims.nodes import Statement
from symdp.syntax.evaluation import Evaluator
from symdp.syntax.tree import Chain, Node, Timed, free_names, has, is_reward, parts_of

MAX_TIME = 1_000


def gives_rewards(statement: Statement) -> bool:
    claim = statement.claim
    if not isinstance(claim, Chain) or set(claim.relations) != {"="} or not is_reward(claim.operands[0]):
        return False
    amounts = _amounts(claim)
    return len(amounts) == 1 and not has(amounts[0], Timed)


def _amounts(chain: Node) -> list[Node]:
    return [side for side in chain.operands if not is_reward(side) and not side.applies("dots")]


def given_returns(setting: Setting, statements: Sequence[Statement], definitions: Mapping[str, Node]) -> Returns:
    """Return the returns of the rewards that some statements give. Unless they go on, the episode ends with them."""
    evaluator = Evaluator(setting.symbols())
    evaluator.definitions = dict(definitions)
    given: dict[int, Expr] = {}
    rest: list[Expr] = []  # the reward at every other time
    goes_on = False
    for statement in statements:
        assert statement.claim
        sides = statement.claim.operands
        value = evaluator.value(_amounts(statement.claim)[0])
        times = [side.operands[0] for side in sides if is_reward(side)]
        if free_names(times[0]) - {"T"}:  # R_k = 7 for k ≥ 2
            rest.append(value)
            continue
        counts, dots = [_time(evaluator, time) for time in times], [side.applies("dots") for side in sides]
        last = max(k for k, side in enumerate(sides) if is_reward(side))
        for time in range(counts[0], counts[-1] + 1) if any(dots[:last]) else counts:
            if given.setdefault(time, value) != value:
                raise statement.claim.span.error(f"R_{time} is given twice")
        goes_on = dots[-1]
        rest += [value] if any(dots[last:-1]) else []
    span = statements[-1].span
    end = _time(evaluator, definitions["T"]) if "T" in definitions else None
    if rest[1:] or (end is not None and given and max(given) > end):
        raise span.error("these rewards do not fit together: give R_1, R_2, ... in turn, up to R_T")
    length = max(given, default=0) if end is None else end
    if absent := [time for time in range(1, length + 1) if time not in given and not rest]:
        raise span.error(f"R_{absent[0]} is not given")
    _require_all_later(evaluator, statements, given)
    rewards = [given[time] if time in given else rest[0] for time in range(1, length + 1)]
    lap = [] if end is not None else rest or (_lap(rewards) if goes_on else [])
    if goes_on and end is None and not lap:
        raise span.error("the pattern of these rewards is not plain: write R_2 = R_3 = ... = 7")
    return returns(rewards, repeat=lap, gamma=setting.values.get("gamma"))


def _time(evaluator: Evaluator, node: Node) -> int:
    time = evaluator.value(node)
    if not time.is_Integer or time < 1:
        raise node.span.error("expected a time from 1 on: the first reward is R_1")
    if time > MAX_TIME:
        raise node.span.error(f"a time is limited to {MAX_TIME:,}", kind=LimitError)
    return int(time)


def _require_all_later(evaluator: Evaluator, statements: Sequence[Statement], given: Mapping[int, Expr]) -> None:
    """Refuse R_k = 7 under a condition that leaves out some of the times not given."""
    for statement in statements:
        assert statement.claim
        time = statement.claim.operands[0].operands[0]
        for name in free_names(time) - {"T"}:
            chains = (chain for each in statement.conditions for chain in parts_of(each, Chain))
            conditions = [each for each in chains if name in free_names(each)]
            for k in [*range(len(given) + 3), MAX_TIME]:
                there = Evaluator({name: sympy.Integer(k)})
                there.definitions = {"T": evaluator.definitions["T"]} if "T" in evaluator.definitions else {}
                is_needed = (when := there.value(time)).is_Integer and when > 0 and int(when) not in given
                is_needed = is_needed and not ("T" in there.definitions and when > there.value(there.definitions["T"]))
                if is_needed and any(there.condition(each) is not sympy.true for each in conditions):
                    raise time.span.error(f"R_{when} is not given")


def _lap(rewards: list[Expr]) -> list[Expr]:
    """Return the shortest run that ends the rewards twice over."""
    sizes = range(1, len(rewards) // 2 + 1)
    return next((rewards[-size:] for size in sizes if rewards[-size:] == rewards[-2 * size : -size]), [])
