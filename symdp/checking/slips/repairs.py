"""Common slips in a general identity. Each is undone by a small change to the writer's text, which is then tried."""

from collections.abc import Iterator

from symdp.syntax.tree import (
    ACTION_VALUES,
    STATE_VALUES,
    Argument,
    Expectation,
    Name,
    Node,
    Reduction,
    Reference,
    Timed,
)

SENTENCES = {
    "gamma_left_out": "γ is left out.",
    "first_reward_discounted": "The first reward is discounted too.",
    "first_reward_dropped": "The reward of the first step is left out.",
    "weights_left_out": "The actions are added up without the policy's probabilities.",
    "probabilities_left_out": "The outcomes are added up without their probabilities.",
    "max_outside_sum": "The maximum is outside the sum, but the next action is chosen after the next state is seen.",
    "prime": "A prime is missing or misplaced: the next state or action is mixed up with this one.",
    "max_for_argmax": "max gives a value, and argmax the action that attains it.",
    "max_for_mean": "A policy's value is a mean over its actions, not a maximum.",
    "mean_for_max": "An optimal value is a maximum over the actions, not a mean under another policy.",
}

_MOST_PLACES = 40


def repairs(side: Node) -> Iterator[tuple[str, str]]:
    """Yield each slip, with the text that a side would have without it."""
    span, nodes = side.span, list(side.walk())[: 5 * _MOST_PLACES]

    def edited(*changes: tuple[int, int, str]) -> str:
        text = span.plain[: max(node.span.stop for node in nodes)]
        for start, stop, new in sorted(changes, reverse=True):
            text = text[:start] + new + text[stop:]
        return text[span.start :]

    def head(node: Reduction) -> tuple[int, int]:
        return node.span.start + (node.span.text[0] in "([{"), node.operands[0].span.start

    def before(node: Node, factor: str) -> tuple[int, int, str]:
        return node.span.start, node.span.start, f" {factor} "

    values = [node for node in nodes if _is_value(node)][:_MOST_PLACES]
    reductions = [node for node in nodes if isinstance(node, Reduction)][:_MOST_PLACES]
    for node in [*values, *reductions]:
        yield "gamma_left_out", edited(before(node, "γ"))
    yield "first_reward_discounted", f"({edited()})/γ"
    for node in reductions:
        body, (name, kind), *_ = node.operands[0], *node.variables.items()
        chance = f"π({name} | s{name[1:]})"
        if node.operator == "sum" and kind == "a":
            yield "weights_left_out", edited(before(body, chance))
            for weight in (x for x in body.walk() if isinstance(x, Reference) and x.stem == "pi"):
                yield (
                    "mean_for_max",
                    edited((*head(node), f" max_{{{name}}} "), (weight.span.start, weight.span.stop, " (1) ")),
                )
        elif node.operator == "sum" and kind == "k":
            yield "gamma_left_out", edited(before(body, f"γ^{name}"))
        elif node.operator == "sum":
            yield "probabilities_left_out", edited(before(body, f"p({', '.join(node.variables)} | s, a)"))
            if node is reductions[0]:
                yield "weights_left_out", edited(before(node, "Σ_a π(a | s)"))
        elif node.operator == "argmax":
            yield "max_for_argmax", edited((*head(node), f" max_{{{name}}} "))
        elif node.operator == "max" and kind == "a":
            yield "max_for_argmax", edited((*head(node), f" argmax_{{{name}}} "))
            yield "max_for_mean", edited((*head(node), f" Σ_{{{name}}} {chance} "))
            for value in (value for value in values if value.span.start > body.span.start):
                yield "max_outside_sum", edited((*head(node), " "), before(value, f"max_{{{name}}}"))
    for value in values:
        for reward in ("r(s, a, s') + γ", "r(s, a, s')/γ +"):
            yield "first_reward_dropped", edited(before(value, f"({reward}"), (value.span.stop, value.span.stop, ")"))
    arguments = [node.formula for node in nodes if isinstance(node, Argument) and isinstance(node.formula, Name)]
    for name_ in arguments[:_MOST_PLACES]:
        other = name_.name[:-1] if name_.name.endswith("'") else name_.name + "'"
        yield "prime", edited((name_.span.start, name_.span.stop, other))


def _is_value(node: Node) -> bool:
    if isinstance(node, Reference):
        return node.stem in STATE_VALUES + ACTION_VALUES
    return isinstance(node, Expectation) or (isinstance(node, Timed) and node.letter == "G")
