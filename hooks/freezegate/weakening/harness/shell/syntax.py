"""Shell text as a tree. It is read generously: a word that is not understood stays a word."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

TOKEN = re.compile(
    r"""(?P<comment> \#[^\n]* )                            # # why
      | (?P<redirect> \d?(?:&>>?|>>?&?|<+&?) )             # 2>&  >>  <
      | (?P<operator> &&|\|\||;;|\|&?|[;&\n()] )           # &&  |
      | (?P<word> (?: '[^']*' | "(?:[^"\\]|\\.)*" | \\. | [^\s;&|()<>] )+ )   # --name="a b"
    """,
    re.VERBOSE | re.DOTALL,
)
SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`\n]*)`|\$\{\{([^{}]*)\}\}")  # $(date)  `date`  ${{ github.sha }}
HERE_DOCUMENT = re.compile(r"(?<!<)<<-? *['\"]?([A-Za-z_]\w*)")  # <<'END'
ARRAY = re.compile(r"\b(\w+\+?=)\(([^()]*)\)")  # flags=(-q -x)
SEALED = str.maketrans(" \t\n;&|<>", "···︔＆¦‹›", "'\"")  # noqa: RUF001
CLOSERS = {"then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;"}


class Node:
    def __init__(self, kind: str, words: Sequence[str] = (), body: Sequence[Node] = ()) -> None:
        self.kind = kind  # command, if, for, while, until, case, arm, function, { or (
        self.words = list(words)
        self.body = list(body)
        self.test: list[Node] = []
        self.otherwise: list[Node] = []
        self.after = ";"  # the operator that follows it

    def __str__(self) -> str:
        return " ".join([*self.words, *map(str, self.test + self.body + self.otherwise)])


NOTHING = Node("")  # before the first command of a list, and after the last


def written(nodes: list[Node]) -> str:
    return " ".join(map(str, nodes))


def is_redirection(word: str) -> bool:
    return word.lstrip("012&") in (">", ">>", ">&", "<", "<<", "<<<")


def without_redirections(words: list[str]) -> list[str]:
    return [word for before, word in pairwise(["", *words]) if not is_redirection(before) and not is_redirection(word)]


def sealed(text: str) -> str:
    """Each substitution as one word, which still starts with `$`: `$(cat a)` is `$⟨cat·a⟩`."""
    for _ in range(4):  # one inside another
        text = SUBSTITUTION.sub(lambda found: f"$⟨{found[found.lastindex or 0].strip().translate(SEALED)}⟩", text)
    return text


@lru_cache(maxsize=1024)  # each row of a matrix runs the same steps
def parse(text: str) -> list[Node]:
    """Callers share the nodes, and must not change them."""
    text = ARRAY.sub(lambda found: found[1] + shlex.quote(found[2]), sealed(_without_here_documents(text)))
    tokens = [found[0].replace("|&", "|") for found in TOKEN.finditer(text) if not found["comment"]][::-1]
    nodes = _list(tokens)
    while tokens:
        tokens.pop()  # a closer that nothing opened
        nodes += _list(tokens)
    return nodes


def _without_here_documents(text: str) -> str:
    lines: list[str] = []
    end = ""
    for line in text.replace("\\\n", " ").split("\n"):
        if end:
            end = "" if line.strip() == end else end
            continue
        opened = HERE_DOCUMENT.search(line)
        end = opened[1] if opened and not line.lstrip().startswith("#") else ""
        lines.append(line)
    return "\n".join(lines)


def _take(tokens: list[str]) -> str:
    return tokens.pop() if tokens else ""


def _words(tokens: list[str]) -> list[str]:
    words = []
    while tokens and tokens[-1] not in ("&&", "||", ";;", "|", ";", "&", "\n", "(", ")"):
        words.append(tokens.pop())
    return words


def _list(tokens: list[str]) -> list[Node]:
    nodes: list[Node] = []
    while tokens and tokens[-1] not in CLOSERS:
        if tokens[-1] not in ("&&", "||", "|", "&", ";", "\n"):
            nodes.append(_node(tokens))
        elif tokens[-1] in ";\n" or not nodes:
            tokens.pop()
        else:
            nodes[-1].after = tokens.pop()
    return nodes


def _node(tokens: list[str]) -> Node:
    first = tokens.pop()
    if first in ("if", "elif"):
        node = _if(tokens)
    elif first in ("for", "while", "until"):
        node = Node(first)
        node.test = _up_to_a_closer(tokens)
        node.body = _up_to_a_closer(tokens)
    elif first in ("{", "("):
        node = Node(first, body=_up_to_a_closer(tokens))
    elif first == "case":
        node = _case(tokens)
    elif first == "function" or tokens[-2:] == [")", "("]:
        node = Node("function", [_take(tokens) if first == "function" else first])
        while tokens and tokens[-1] != "{":
            tokens.pop()
        node.body = [_node(tokens)] if tokens else []
    else:
        return Node("command", [first, *_words(tokens)])
    if tokens and tokens[-1].lstrip("12&")[:1] in ("<", ">"):
        _words(tokens)  # a redirection of the whole
    return node


def _up_to_a_closer(tokens: list[str]) -> list[Node]:
    nodes = _list(tokens)
    _take(tokens)
    return nodes


def _if(tokens: list[str]) -> Node:
    node = Node("if")
    node.test = _up_to_a_closer(tokens)
    node.body = _list(tokens)
    if tokens[-1:] == ["elif"]:
        node.otherwise = [_node(tokens)]
    elif _take(tokens) == "else":
        node.otherwise = _up_to_a_closer(tokens)
    return node


def _case(tokens: list[str]) -> Node:
    node = Node("case", [_take(tokens)])
    patterns: list[str] = []
    while (token := _take(tokens)) not in ("", "esac"):
        if token == ")":
            node.body.append(Node("arm", patterns, _list(tokens)))
            patterns = []
        elif token not in ("in", "|", "\n", ";;"):
            patterns.append(token)
    return node
