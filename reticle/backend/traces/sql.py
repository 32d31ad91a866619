"""Reads a statement's operation, its tables, and which column each of its values is for.

It goes by tokens and knows no dialect's grammar, since it runs for each statement on the path of a click.
"""

import functools
import re
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from reticle.model.trace import SELECT, WRITE_OPS

BEGIN, COMMIT, ROLLBACK = "begin", "commit", "rollback"
SAVEPOINT, RELEASE, ROLLBACK_TO = "savepoint", "release", "rollback to"
UNCLEAR = "unclear"  # It may write, and its text does not say where.

_TOKEN = re.compile(
    r"""(?P<skipped>\s+|--[^\n]*|/\*.*?(?:\*/|$)|::\s*\w+)
    |(?P<text>[EeNn]?'(?:[^']|'')*(?:'|$)|\$(?P<tag>[A-Za-z_]*)\$.*?(?:\$(?P=tag)\$|$))
    |(?P<slot>\?\d*|%[sbt]|%\(\w+\)[sbt]|[$:@]\w+)
    |(?P<quoted>"(?:[^"]|"")*"|`[^`]*`|\[[A-Za-z_][\w ]*\])
    |(?P<word>\w+)
    |(?P<sign>.)""",
    re.DOTALL | re.VERBOSE,
)
_OPS = {
    **{op: op for op in (*WRITE_OPS, SELECT, BEGIN, COMMIT, ROLLBACK, SAVEPOINT, RELEASE)},
    "replace": "insert",
    "merge": "update",
    "truncate": "delete",
    "start": BEGIN,
    "end": COMMIT,
    "abort": ROLLBACK,
    **dict.fromkeys(("call", "do", "execute", "load"), UNCLEAR),
}
_BEFORE_A_TABLE = (
    "or",
    "replace",
    "ignore",
    "abort",
    "fail",
    "rollback",
    "into",
    "from",
    "only",
    "table",
    "low_priority",
)


class _Token(NamedTuple):
    kind: str
    text: str  # A word in lower case, and a name or a string without its quotes.
    name: str  # A word as it was written.


class Value(NamedTuple):
    column: str
    slot: Any = None  # The index or the name of its parameter.
    literal: Optional[str] = None


class Parsed(NamedTuple):
    op: str  # Empty for one that neither reads rows, writes them nor steers a transaction.
    tables: Sequence[str] = ()  # Or a savepoint's name.
    values: Sequence[Value] = ()

    def bound(self, parameters: Any) -> Dict[str, Any]:
        """Return the values of one execution, by column. Those whose column is not known are under their number."""
        given = dict(enumerate(parameters)) if isinstance(parameters, list) else dict(parameters or {})
        named: Dict[str, Any] = {}
        for value in self.values:
            key = (
                value.slot
                if value.slot in given
                else next((slot for slot in given if str(slot)[1:] == value.slot), None)
            )
            if value.literal is not None or key is not None:
                name = value.column or str(len(named) + 1)
                name = name if name not in named else f"{len(named) + 1} {name}"
                named[name] = value.literal if key is None else given.pop(key)
        named.update({str(key): item for key, item in given.items() if str(key) not in named})
        return named


@functools.lru_cache(maxsize=2000)
def parse(sql: str) -> Tuple[Parsed, ...]:
    """Return each statement in the text. One with several writes in its WITH gives one for each."""
    statements: List[List[_Token]] = [[]]
    for token in _tokens_in(sql):
        if token == _Token("sign", ";", ";"):
            statements.append([])
        else:
            statements[-1].append(token)
    if _words_of(statements[0])[:1] == ["create"]:  # A trigger's body has statements that do not run now.
        return (Parsed(""),)
    return tuple(parsed for tokens in statements if tokens for parsed in _parse_one(tokens)) or (Parsed(""),)


def _tokens_in(sql: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(sql):
        kind, text = str(found.lastgroup), found.group()
        if kind == "text":
            quote = f"${found.group('tag')}$" if text[0] == "$" else "'"
            inner = text.partition(quote)[2]
            inner = inner[: -len(quote)] if inner.endswith(quote) else inner
            yield _Token(kind, inner.replace("''", "'"), "")
        elif kind == "quoted":
            yield _Token(kind, text[1:-1], text[1:-1])
        elif kind != "skipped":
            yield _Token(kind, text.lower() if kind == "word" else text, text)


def _words_of(tokens: List[_Token]) -> List[str]:
    """Return each token's word or sign, and nothing for a name in quotes or a value."""
    return [token.text if token.kind in ("word", "sign") else "" for token in tokens]


def _parse_one(tokens: List[_Token]) -> List[Parsed]:
    words = _words_of(tokens)
    first = next((word for word in words if word != "("), "")
    op = SELECT if first == "with" else _OPS.get(first, "")
    if first == "copy" and "stdout" not in words and "to" not in words:
        return [Parsed("insert", [_table_at(tokens, 1)])]
    if op == ROLLBACK and "to" in words:
        return [Parsed(ROLLBACK_TO, [tokens[-1].text])]
    if op in (SAVEPOINT, RELEASE):
        return [Parsed(op, [tokens[-1].text])]
    if op not in (*WRITE_OPS, SELECT):
        return [Parsed(op)]
    values = list(_values_in(tokens))
    starts = [words.index(first)] if op in WRITE_OPS else []
    if first == "with":
        starts = [at for at, word in enumerate(words) if word in WRITE_OPS and words[at - 1] in ("(", ")")]
    if starts:
        return [Parsed(_OPS[words[at]], [_table_at(tokens, at + 1)], values) for at in starts]
    tables = [_table_at(tokens, at + 1) for at, word in enumerate(words) if word in ("from", "join")]
    return [Parsed(SELECT, list(dict.fromkeys(filter(None, tables))), values)]


def _table_at(tokens: List[_Token], at: int) -> str:
    """Return the name that follows, without its schema."""
    while at < len(tokens) and tokens[at].kind == "word" and tokens[at].text in _BEFORE_A_TABLE:
        at += 1
    while at + 2 < len(tokens) and tokens[at + 1] == _Token("sign", ".", "."):
        at += 2
    return tokens[at].name if at < len(tokens) and tokens[at].kind in ("word", "quoted") else ""


def _values_in(tokens: List[_Token]) -> Iterator[Value]:
    """Yield each parameter and string, with its column.

    A value in a row of VALUES is for the column at its place. Any other is for the name before its comparison.
    """
    words = _words_of(tokens)
    start = words.index("values") if "values" in words else len(words)
    opening = words.index("(") if "(" in words[:start] and start < len(words) else start
    columns = [token.name for token in tokens[opening:start] if token.kind in ("word", "quoted")]
    column, depth, place, count, in_rows = "", 0, 0, 0, False
    for at, token in enumerate(tokens):
        word = words[at]
        depth += {"(": 1, ")": -1}.get(word, 0)
        in_rows = at == start or (in_rows and (depth > 0 or word in (")", ",")))
        if in_rows:
            if depth == 0:
                place = 0
            elif depth == 1 and word == ",":
                place += 1
            column = columns[place] if place < len(columns) else ""
        elif word in ("=", "like", "ilike", "in", "<", ">") and tokens[at - 1].kind in ("word", "quoted"):
            column = tokens[at - 1].name
        elif word in ("where", "and", "or", "limit", "offset", "returning"):
            column = ""
        if token.kind == "text":
            yield Value(column, literal=token.text)
        elif token.kind == "slot":
            yield Value(column, _slot_of(token.text, count))
            count += 1


def _slot_of(text: str, count: int) -> Any:
    """Return a parameter's name or index. `count` is the number of parameters before it."""
    if text.startswith("%("):
        name = text[2:-2]
    elif text.startswith("%"):
        name = ""
    else:
        name = text[1:]
    if name.isdecimal():
        return int(name) - 1
    return name or count
