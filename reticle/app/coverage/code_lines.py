"""Which lines of a file can run, as far as its text says."""

import contextlib
import io
import re
import tokenize
from typing import Dict, Iterator, List, NamedTuple

MARKUP = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".ejs", ".hbs", ".njk", ".twig", ".erb")
_COMMENT_OR_STRING = re.compile(
    r"""(?P<comment>(?<![:\\])//[^\n]*|(?<![\w*"'])/\*.*?\*/|<!--.*?-->|<style\b.*?</style>)"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`""",
    re.DOTALL,
)
_SCRIPT = re.compile(r"(<script\b(?![^>]*(?:json|template|importmap))[^>]*>)(.*?)</script>", re.DOTALL | re.IGNORECASE)
# What only closes a block or leads on to the next says nothing of whether that ran.
LEAD = re.compile(r"(?:[\s{}()\[\];,>]|/>|</[\w.-]*>|<script\b[^>]*>|\b(?:else|finally|try|do)\b)*")
_TYPES = re.compile(r"\s*(?:import type |(?:export )?(?:declare |type \w+\b[^=]*=|interface \w))")
_NO_EVENT = re.compile(
    r"(?:else|finally|try|while True|while 1) :|(?:global|nonlocal) .*|pass|\.\.\.|(?:'' ?)+|\w+ :[^=]+"
)
_BRANCHES = ("if", "and", "or", "for", "lambda")


class Statement(NamedTuple):
    lines: range
    is_certain: bool  # Whether every Python reports it when it runs.
    has_branches: bool  # Whether a part of it may be skipped when it runs.


def first_tokens(text: str) -> Dict[int, int]:
    """For each line of a script that has code, the column at which that begins."""
    bare = _COMMENT_OR_STRING.sub(
        lambda match: _blanked(match.group(0)) if match.group("comment") else match.group(0), text
    )
    tokens, depth = {}, 0
    for number, line in enumerate(bare.split("\n"), 1):
        lead = LEAD.match(line)
        if depth or _TYPES.match(line):
            depth = max(0, depth + line.count("{") - line.count("}"))
        elif lead and lead.end() < len(line):
            tokens[number] = lead.end()
    return tokens


def scripts_only(markup: str) -> str:
    """The same lines, with all but the inline scripts taken out."""
    pieces = _SCRIPT.split(markup)
    return "".join(piece if at % 3 == 2 else "\n" * piece.count("\n") for at, piece in enumerate(pieces))


def statements(source: bytes) -> List[Statement]:
    """Those of a Python file. A decorator goes with its definition. What only a type checker reads is left out."""
    found: List[Statement] = []
    types_indent, decorated = None, None
    for tokens in _logical_lines(source):
        (first, indent), last = tokens[0].start, tokens[-1].end[0]
        words = " ".join("''" if each.type == tokenize.STRING else each.string for each in tokens)
        if types_indent is not None and indent > types_indent:
            continue
        types_indent = indent if re.fullmatch(r"if (?:\w+ \. )?TYPE_CHECKING :", words) else None
        if words.startswith("@"):
            decorated = decorated or first
        elif not re.fullmatch(r"(?:'' ?)+", words):
            has_branches = any(each.string in _BRANCHES for each in tokens[1:])
            found.append(Statement(range(decorated or first, last + 1), not _NO_EVENT.fullmatch(words), has_branches))
            decorated = None
    return found


def _logical_lines(source: bytes) -> Iterator[List[tokenize.TokenInfo]]:
    layout = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENCODING)
    tokens: List[tokenize.TokenInfo] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):  # What follows a fault cannot run.
        for token in tokenize.tokenize(io.BytesIO(source).readline):
            if token.type in (tokenize.NEWLINE, tokenize.ENDMARKER):
                yield from [tokens] if tokens else ()
                tokens = []
            elif token.type not in layout:
                tokens.append(token)


def _blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
