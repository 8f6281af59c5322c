"""Open or save a model, in the format that the file's ending names."""

import os
from collections.abc import Hashable, Iterable
from pathlib import Path

from symdp.algebra.collector import collector_paused
from symdp.errors import ReadError, SymdpError
from symdp.formats.disk import ending_of, expanded, write_file
from symdp.formats.registry import BY_ENDING, endings, imported
from symdp.formats.tables.spreadsheet import refuse_other_workbook
from symdp.model.mdp import MDP
from symdp.model.validation import listed

_CURES = dict.fromkeys(
    (".prism", ".pm", ".nm", ".jani"), "symdp does not read this language: have Storm export the model as a .drn file"
) | {
    ".pexp": "symdp reads PRISM's explicit files one by one: export the model as .tra, with .srew, .trew and .lab",
    ".npy": "open it with numpy.load, and give the array to MarkovChain, MRP or from_arrays",
}


def load(
    path: str | os.PathLike[str], *, terminal: Iterable[Hashable] = (), rewards: str | os.PathLike[str] | None = None
) -> MDP:
    """Return the model in a file. Every number is read from its text, so 0.1 is 1/10.

    Parameters
    ----------
    path : str or path
        A model file (.yaml, .json); a table of transitions or a square matrix (.csv, .tsv, .xlsx, or one sheet as
        ``book.xlsx#sheet``); Storm's .drn, PRISM's .tra or Cassandra's .mdp. The ending says which.
    terminal : list of states, optional
        Terminal states besides those that the file declares.
    rewards : str or path, optional
        A second file with the rewards: by state (paid on leaving it), by state and action, or by transition.
        For a .tra file it is a .srew or .trew file, and for a DRN file the name of one of its reward models.

    Returns
    -------
    MDP
        An `MRP` if the file has no actions, and a `MarkovChain` if it has no rewards either.

    Raises
    ------
    ReadError
        If the file cannot be parsed.
    ModelError
        With every fault of the model, and its line.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "coin.csv").write_text("state,next,p\\ntoss,toss,0.5\\ntoss,heads,0.5")
    ...     load(Path(folder, "coin.csv"), terminal=["heads"]).states
    ('toss', 'heads')
    """
    if not isinstance(path, str | os.PathLike):
        raise ReadError(f"expected the path of a model file, not {type(path).__name__}")
    file = expanded(path)
    ending = ending_of(file)
    refuse_other_workbook(file)
    if not isinstance(rewards, str | os.PathLike | None):
        raise ReadError(f"rewards: expected the path of a file, not {type(rewards).__name__}")
    if ending in _CURES:
        raise ReadError(f"{file}: {_CURES[ending]}")
    if ending not in BY_ENDING or not BY_ENDING[ending].load:
        cure = "; if this is a table or a matrix, call it .csv" if ending in (".txt", ".dat") else ""
        raise ReadError(f"{file}: the name of a model file ends in {endings('load')}{cure}")
    ends, apart = list(map(str, listed(terminal))), None if rewards is None else os.fspath(rewards)
    with collector_paused():
        mdp: MDP = imported(BY_ENDING[ending].load)(file, ends, apart)
    return mdp


def save(mdp: MDP, path: str | os.PathLike[str]) -> None:
    """Write a model in the format that the path's ending names: the whole file, or nothing.

    From YAML, JSON and .xlsx, `load` gives it back. Labels other than text, integers and tuples come back as their
    text, and a sympy symbol as a plain one, with its sign kept under ``assume``. CSV and TSV hold the transitions and
    terminal states. ``.prism`` is the language of the model checkers PRISM and Storm.

    Parameters
    ----------
    mdp : MDP
        The model.
    path : str or path
        The file to write.

    Returns
    -------
    None

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> mdp = MDP([("s", "stay", "s", 1, "r")])
    >>> with TemporaryDirectory() as folder:
    ...     save(mdp, Path(folder, "loop.yaml"))
    ...     load(Path(folder, "loop.yaml")) == mdp
    True
    """
    if not isinstance(mdp, MDP) or not isinstance(path, str | os.PathLike):
        raise SymdpError(f"save takes a model and then a path, not {type(mdp).__name__} and {type(path).__name__}")
    format = BY_ENDING.get(Path(path).suffix.lower())
    if not format or not format.save:
        raise SymdpError(f"cannot write {path}: the name of a model file ends in one of {endings('save')}")
    try:
        write_file(path, imported(format.save)(mdp))
    except UnicodeEncodeError:
        raise SymdpError(f"cannot write {path}: a label is not valid Unicode") from None
