"""The options that shape a derivation, which are the same on every command that shows working."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from typer import Option

import symdp
from symdp.cli.plumbing.lists import by_name
from symdp.cli.plumbing.output import Compact, NumericOutput
from symdp.errors import SymdpError

_PRESETS = "sutton_barto, silver, puterman, russell_norvig, russell_norvig_3e"  # named here to keep start-up short


@dataclass(frozen=True, kw_only=True)
class Working:
    """How working is written."""

    detail: Annotated[Literal["brief", "normal", "full"], Option(help="How much of the working to show.")] = "normal"
    notation: Annotated[str, Option(metavar="NAME", help=f"One of {_PRESETS}.")] = "sutton_barto"
    symbol: Annotated[
        list[str] | None, Option(metavar="ROLE=SYMBOL", help="Override a symbol, as in discount=beta. Repeatable.")
    ] = None
    decimals: Annotated[bool, Option("--decimals", help="Write 0.9 for 9/10, and round the results.")] = False
    rounded: Annotated[int | None, Option(metavar="N", help="Write all the working in decimals of N places.")] = None

    @property
    def manner(self) -> dict[str, Any]:
        """The keyword arguments for ``derive``."""
        overrides: dict[str, str | bool] = {**by_name(self.symbol, "--symbol", "ROLE=SYMBOL, such as v=V^pi")}
        if overrides.get("defines") in ("true", "false"):
            overrides["defines"] = overrides["defines"] == "true"
        notation = symdp.Notation.preset(self.notation, **overrides)
        return {"detail": self.detail, "notation": notation, "decimals": self.decimals, "rounded": self.rounded}


@dataclass(frozen=True, kw_only=True)
class DerivationOutput(Working, NumericOutput):
    """The output of the working that leads to a result."""

    table: Annotated[bool, Option("--table/--no-table", help="Show the table of transitions.")] = True
    compact: Compact = False

    def emit_working(self, result: object, **options: Any) -> None:
        table: Any = "compact" if self.compact and self.table else self.table
        NumericOutput.emit(self, symdp.derive(result, digits=self.digits, table=table, **self.manner, **options))


@dataclass(frozen=True, kw_only=True)
class WorkedOutput(DerivationOutput):
    """The output of a result, or with --derive of its working."""

    working: Annotated[bool, Option("--derive", help="Show the working.")] = False

    def check(self) -> None:
        super().check()
        for option in () if self.working else fields(Working):
            if getattr(self, option.name) not in (option.default, []):
                hint = "; --digits rounds a report" if option.name in ("rounded", "decimals") else ""
                raise SymdpError(f"--{option.name} shapes the working, so it needs --derive{hint}")

    def emit(self, thing: object, *, q: bool = False, compact: bool = False) -> None:
        if self.working:
            self.emit_working(thing, q=q)
        else:
            super().emit(thing, q=q, compact=compact or self.compact)
