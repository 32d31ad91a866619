"""Which lines of a file can run, as far as its text says."""

import contextlib
import io
import re
import tokenize
from typing import Dict, Iterator, List, NamedTuple, Set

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
_DEFAULT_VALUE = re.compile(r"\s*[\w$]+\??\s*(?::[^=]+)?=[^=>]")
_OPENS_PARAMETERS = re.compile(r"(?:[(,]|\(\{|(?:const|let) \{)\s*$")
_VUE_HANDLER = re.compile(r"""\s(?:@|v-on:)[\w.:\[\]-]+=["'](?![\w$.]+["'])""")
_DEFERS = re.compile(r"=>|\b(?:function|class)\b|\)\s*\{")
_BRANCHES = ("if", "and", "or", "for", "lambda")


class Statement(NamedTuple):
    lines: range
    is_certain: bool  # Whether every Python reports it when it runs.
    has_branches: bool  # Whether a part of it may be skipped when it runs.


def first_tokens(text: str) -> Dict[int, int]:
    """Return the column at which the code begins, for each line of a script that has any."""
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


def default_values(text: str, code: Dict[int, int]) -> Set[int]:
    """Return the lines of a script that give a parameter its default. V8 counts those at each call."""
    lines, numbers = text.split("\n"), sorted(code)
    return {
        number
        for before, number in zip(numbers, numbers[1:])
        if _DEFAULT_VALUE.match(lines[number - 1]) and _OPENS_PARAMETERS.search(lines[before - 1])
    }


def inline_handlers(text: str) -> Dict[int, int]:
    """Return the column at which a handler that is written in a Vue template begins, for each line that has one."""
    found = ((number, _VUE_HANDLER.search(line)) for number, line in enumerate(text.split("\n"), 1))
    return {number: match.end() for number, match in found if match}


def at_top_level(text: str, code: Dict[int, int]) -> Set[int]:
    """Return the lines of a script that run as it is loaded, as far as their indentation says."""
    lines, found, is_deferred = text.split("\n"), set(), False
    margin = min((len(lines[number - 1]) - len(lines[number - 1].lstrip()) for number in code), default=0)
    for number in sorted(code):
        line = lines[number - 1]
        is_outermost = len(line) - len(line.lstrip()) == margin == code[number]
        if is_outermost or not is_deferred:
            found.add(number)
        is_deferred = bool(_DEFERS.search(line)) or (is_deferred and not is_outermost) or line.lstrip().startswith("<")
    return found


def scripts_only(markup: str) -> str:
    """Return the same lines, with all but the inline scripts taken out."""
    pieces = _SCRIPT.split(markup)
    return "".join(piece if at % 3 == 2 else "\n" * piece.count("\n") for at, piece in enumerate(pieces))


def statements(source: bytes) -> List[Statement]:
    """Return a Python file's statements, less those that only a type checker reads.

    A decorator goes with its definition.
    """
    found: List[Statement] = []
    types_indent, decorated = None, None
    for tokens in _logical_lines(source):
        (first, indent), last = tokens[0].start, tokens[-1].end[0]
        words = " ".join("''" if token.type == tokenize.STRING else token.string for token in tokens)
        if types_indent is not None and indent > types_indent:
            continue
        types_indent = indent if re.fullmatch(r"if (?:\w+ \. )?TYPE_CHECKING :", words) else None
        if words.startswith("@"):
            decorated = decorated or first
        elif not re.fullmatch(r"(?:'' ?)+", words):
            has_branches = any(token.string in _BRANCHES for token in tokens[1:])
            found.append(Statement(range(decorated or first, last + 1), not _NO_EVENT.fullmatch(words), has_branches))
            decorated = None
    return found


def _logical_lines(source: bytes) -> Iterator[List[tokenize.TokenInfo]]:
    layout = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENCODING)
    tokens: List[tokenize.TokenInfo] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):  # What follows a fault cannot run.
        for token in tokenize.tokenize(io.BytesIO(source).readline):
            if token.type in (tokenize.NEWLINE, tokenize.ENDMARKER):
                if tokens:
                    yield tokens
                tokens = []
            elif token.type not in layout:
                tokens.append(token)


def _blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
