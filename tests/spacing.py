"""Code of Go, Java, JavaScript and Rust with other white space, comments and brackets between its tokens."""

import functools
import random
from itertools import pairwise

from cases import Case, asks
from freezegate.errors import Invalid
from freezegate.languages.javascript.forms import TYPESCRIPT
from freezegate.languages.syntax import trees

GRAMMARS = {"go": "tree_sitter_go.language", "java": "tree_sitter_java.language", "rs": "tree_sitter_rust.language"}
GRAMMARS |= {"js": TYPESCRIPT, "ts": TYPESCRIPT}
WHOLE = ("string", "char", "comment", "regex", "rune", "text_block", "lifetime", "label", "template", "token_tree")
ALWAYS_GOES_ON = (b".", b"(", b",", b"=", b":=", b"{")  # so a line may end there


def tokens(node):
    if not node.children or any(word in node.type for word in WHOLE):
        return [node] if node.text.strip() else []
    return [token for child in node.children for token in tokens(child)]


@functools.cache
def respaced(text, ending):
    try:
        found = tokens(trees.parse(text.encode(), "", GRAMMARS[ending]))
    except Invalid:
        return text
    data, chance = text.encode(), random.Random(text)
    for token, following in reversed(list(pairwise(found))):
        if following.start_point.row == token.end_point.row and "comment" not in token.type and b"$" not in token.text:
            gaps = [b"", b" ", b"\t", b' /* ) } " */ ', *[b"\n"] * (token.text in ALWAYS_GOES_ON)]
            is_called = token.type == "identifier" and token == token.parent.child_by_field_name("function")
            written = chance.choice([b"%s", b"(%s)"] if is_called and ending in ("go", "rs") else [b"%s"]) % token.text
            data = data[: token.start_byte] + written + chance.choice(gaps) + data[token.end_byte :]
    return data.decode()


def verdicts(judge, table):
    """Whether each case is asked about, with every file that it changes respaced on both sides."""

    def of(case):
        changed = {path for path, _ in case.before.items() ^ case.after.items() if path.rpartition(".")[2] in GRAMMARS}
        return Case(
            *(
                files | {path: respaced(files[path], path.rpartition(".")[2]) for path in changed & files.keys()}
                for files in case
            )
        )

    findings = judge({name: of(case) for name, case in table.items()})
    return {name: asks(found) for name, found in findings.items()}


def unasked(judge, table):
    return [name for name, is_asked in verdicts(judge, table).items() if not is_asked]
