"""Episodes, and numbers for each state, in a file or on one line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from symdp.errors import ReadError
from symdp.formats.disk import as_path, read_text
from symdp.formats.files.document import Entries, Items, is_document, read_document
from symdp.formats.lookalikes import as_number
from symdp.formats.names import state_names
from symdp.formats.places import prefixed
from symdp.formats.tables.spreadsheet import is_blank, is_table, label_in, read_sheet
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.reading.columns import column_of
from symdp.syntax.commas import outer_items

_Row = tuple[str, str, list[str]]  # where it stands, the state, and its numbers


def read_by_state(mdp: MDP, text: str, what: str) -> dict[State, list[str]]:
    """Return some numbers for each state, from a file or from a line.

    >>> read_by_state(MDP([(s, "go", 0, 1, 0) for s in (0, (1, 2))]), "0=[1, 1/2], (1,2)=3", "features")
    {0: ['1', '1/2'], (1, 2): ['3']}
    """
    path, states = as_path(text), state_names(mdp)
    rows = _inline_rows(text, what) if path is None else _sheet_rows(path) if is_table(path) else _document_rows(path)
    table: dict[State, list[str]] = {}
    for place, label, numbers in rows:
        with prefixed(place):
            if (state := states.find(label)) in table:
                raise ReadError(f"{label} is listed twice")
            if numbers:
                table[state] = list(map(as_number, numbers))
            elif mdp.actions[state]:
                raise ReadError(f"{label} has no number")
    return table


def _inline_rows(text: str, what: str) -> Iterator[_Row]:
    for item in outer_items(text):
        label, equals, value = (part.strip() for part in item.rpartition("="))
        if not equals:
            raise ReadError(f"{what}: {item[:60]!r} is not a pair; write a=1, b=2, or for lists a=[1, 0], b=[0, 1]")
        yield what, label, outer_items(value[1:-1]) if value[:1] + value[-1:] == "[]" else [value]


def _sheet_rows(path: Path) -> Iterator[_Row]:
    def is_header(cells: Sequence[str]) -> bool:
        return len(cells) > 1 and column_of(next(filter(None, cells), "")) == "state"

    sheet = read_sheet(path, is_header, "state first")
    first = next(k for k, title in enumerate(sheet.header.cells) if title)
    columns = list(filter(sheet.is_used, range(first + 1, len(sheet.header.cells))))
    for line, cells in sheet.rows:
        given = [cells[k] for k in columns]
        with prefixed(place := f"{path}, line {line}"):
            numbers = [] if all(map(is_blank, given)) else list(map(sheet.number, given))
        yield place, label_in(cells[first]), numbers


def _document_rows(path: Path) -> Iterator[_Row]:
    document = read_document(path)
    if not isinstance(document, Entries):
        raise ReadError(f"{path}: expected a mapping from each state to a number or a list of numbers")
    for state, value in document.items():
        place, entries = f"{path}, line {document.lines[state]}", value if isinstance(value, Items) else [value]
        if not all(isinstance(entry, str) for entry in entries):
            raise ReadError(f"{place}: expected a number or a list of numbers")
        yield place, state, list(map(str, entries))


def read_episodes(text: str) -> list[list[str]]:
    """Return the episodes in a file, or the one that a line spells, each as its list of items.

    >>> read_episodes("(0, 1), up, -1, end")
    [['(0, 1)', 'up', '-1', 'end']]
    """
    path = as_path(text)
    if path is None:
        return [_episode(text, "episode")]
    if is_table(path):
        return _sheet_episodes(path)
    if not is_document(path):
        lines = enumerate(read_text(path).split("\n"), 1)
        return [_episode(line, f"{path}, line {k}") for k, line in lines if line.strip()[:1] not in ("", "#")]
    document = read_document(path)
    episodes = [episode for episode in document if isinstance(episode, Items)] if isinstance(document, Items) else []
    if not isinstance(document, Items) or len(episodes) < len(document):
        raise ReadError(f"{path}: expected a list of episodes, each a list S0, A0, R1, S1, ...")
    for k, episode in enumerate(episodes, 1):
        if not all(isinstance(item, str) for item in episode):
            raise ReadError(f"{path}: episode {k} may hold only states, actions and rewards")
    return [list(map(str, episode)) for episode in episodes]


def _episode(line: str, place: str) -> list[str]:
    if ";" in line or ",," in "".join(line.split()):
        raise ReadError(f"{place}: put one comma between items, and give each episode apart")
    return outer_items(line)


def _sheet_episodes(path: Path) -> list[list[str]]:
    """Read a row for each time step, as `symdp sample` writes them. An episode's last row has only its state."""
    wanted = ("episode", "state", "action", "reward")

    def columns(cells: Sequence[str]) -> list[str | None]:
        return ["episode" if cell.lower() == "episode" else column_of(cell) for cell in cells]

    sheet = read_sheet(path, lambda cells: set(wanted) <= set(columns(cells)), "episode, state, action and reward")
    where = [columns(sheet.header.cells).index(title) for title in wanted]
    episodes: dict[str, list[str]] = {}
    for line, cells in sheet.rows:
        episode, state, action, reward = (cells[k] for k in where)
        if is_blank(action) and is_blank(reward):
            action = reward = ""
        items = episodes.setdefault(episode, [])
        with prefixed(f"{path}, line {line}"):
            if len(items) % 3:
                raise ReadError(f"episode {episode} goes on after a row with no action")
            if not episode or not state or bool(action) != bool(reward):
                raise ReadError("expected an episode and a state, with both an action and a reward or with neither")
            items += [label_in(state), label_in(action), sheet.number(reward)] if action else [label_in(state)]
    return list(episodes.values())
