"""A chain of matchers, such as `expect(a).not.toBe(b)` or `a.should.equal(b)`, as one call."""

from __future__ import annotations

from freezegate.languages import model
from freezegate.languages.javascript import forms, library
from freezegate.languages.javascript.effects import patches
from freezegate.languages.javascript.forms import Link, bare, chain
from freezegate.languages.javascript.nodes import member
from freezegate.languages.javascript.statements import JsLowering
from freezegate.languages.model import NOTHING, Node, do, outside_call
from freezegate.languages.syntax.nodes import WORDS, constant, inline, invoke, when
from freezegate.languages.syntax.trees import Syntax, children, has_token, text

AWAITED, DROPPED, HANDED_ON = "awaited", "dropped", "handed on"  # what becomes of an assertion's result
TITLE = Node("attribute", "the title", (model.STATE,))  # under which a snapshot is kept
FILLERS = {"to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "of", "does"}  # chai's
ALIASES = {
    "instanceof": "instanceOf",
    "lastCalledWith": "toHaveBeenLastCalledWith",
    "lastReturnedWith": "toHaveLastReturnedWith",
    "nthCalledWith": "toHaveBeenNthCalledWith",
    "nthReturnedWith": "toHaveNthReturnedWith",
    "toBeCalled": "toHaveBeenCalled",
    "toBeCalledTimes": "toHaveBeenCalledTimes",
    "toBeCalledWith": "toHaveBeenCalledWith",
    "toReturn": "toHaveReturned",
    "toReturnTimes": "toHaveReturnedTimes",
    "toReturnWith": "toHaveReturnedWith",
    "toThrowError": "toThrow",
}
# The matchers that stand for `toBe` with a given value.
SHORT = {"toBeNull()": WORDS["null"], "toBeUndefined()": NOTHING, **WORDS}
# Those of Playwright that wait. Their last argument may say how long.
WITH_A_TIMEOUT = (
    *("toBeAttached", "toBeChecked", "toBeDisabled", "toBeEditable", "toBeEmpty", "toBeEnabled", "toBeFocused"),
    *("toBeHidden", "toBeInViewport", "toBeVisible", "toContainText", "toHaveAttribute", "toHaveCSS", "toHaveClass"),
    *("toHaveCount", "toHaveId", "toHaveText", "toHaveTitle", "toHaveURL", "toHaveValue"),
)


def lowered(lowering: JsLowering, node: Syntax, result: str) -> Node | None:
    """None if it is no such chain."""
    written = node.text or b""
    if not (b"expect" in written[:16] or b"should" in written) or (b"?." in written and _is_optional(node)):
        return None
    root, links = chain(node)
    words = [link.word for link in links]
    if "should" in words[:-1] and not links[words.index("should")].given:
        return _should(lowering, node, links[words.index("should") + 1 :], result)
    called = next((at for at, link in enumerate(links) if link.given), len(links))
    path, matchers = [word for word in words[: called + 1] if word], links[called + 1 :]
    if not matchers or not children(links[called].given) or words[-1] in ("then", "catch"):
        return None
    callee = ".".join([text(root), *path])
    if callee not in library.EXPECTS and callee.partition(".")[2] not in library.EXPECTS:
        return None
    expect = lowering.expression(root)
    for word in path:
        expect = member(expect, word)
    subject = outside_call(
        library.VALUE, *lowering.all(children(links[called].given))
    )  # a message is worked out, and dropped
    is_chai = any(link.word in FILLERS and not link.given for link in matchers[:2])
    return _check(lowering, expect, subject, matchers, result, is_chai=is_chai)


def _should(lowering: JsLowering, node: Syntax, matchers: list[Link], result: str) -> Node | None:
    for _ in matchers:
        node = bare(node.child_by_field_name("function") or node)
        node = bare(node.child_by_field_name("object") or node)
    return _check(lowering, Node("import", "should"), lowering.field(node, "object"), matchers, result, is_chai=True)


def _check(
    lowering: JsLowering, expect: Node, subject: Node, matchers: list[Link], result: str, *, is_chai: bool
) -> Node | None:
    if any(link.word in ("*", "") for link in matchers):
        return None
    name = _name(matchers, is_chai=is_chai)
    called = [_arguments(lowering, link) for link in matchers if link.given]
    given = called[0] if len(called) == 1 else [Node("tuple", None, tuple(one)) for one in called]
    outcome, _, rest = name.partition(".")
    is_settled = outcome in ("resolves", "rejects") and result != HANDED_ON
    if is_settled:  # `await expect(a).resolves.toBe(b)` is `expect(await a).toBe(b)`
        name = rest
        subject = lowering.waited_for(subject) if outcome == "resolves" else outside_call("rejection", subject)
    if not given:
        name, given = _in_full(name)
    path = [library.THAT, library.AWAITED, name] if result == AWAITED or is_settled else [library.THAT, name]
    check = invoke(Node("attribute", ".".join(path), (expect,)), subject, *given)
    if is_settled and result == DROPPED:
        return inline(when(Node("opaque", "the promise settles in time"), do(check)))
    return check


def _name(matchers: list[Link], *, is_chai: bool) -> str:
    """Such as `not.toBe()`."""
    words = []
    for word, given in matchers:
        if given:
            words.append(f"{ALIASES.get(word, word)}()")
        elif not (is_chai and word in FILLERS):
            words.append(word)
    return ".".join(words if is_chai or matchers[-1].given else [*words, "uncalled"])


def _in_full(name: str) -> tuple[str, list[Node]]:
    """The name and the arguments of a matcher that is given none."""
    is_negated, plain = name.startswith("not."), name.removeprefix("not.")
    if plain == "toBeDefined()":
        is_negated, plain = not is_negated, "toBeUndefined()"
    if plain not in SHORT:
        return name, []
    return "not.toBe()" if is_negated else "toBe()", [SHORT[plain]]


def _arguments(lowering: JsLowering, matcher: Link) -> list[Node]:
    word, given = matcher.word, children(matcher.given)
    last = given[-1] if given else None
    if "InlineSnapshot" in word and (snapshot := forms.string(last)) is not None:
        import textwrap  # which takes long to load

        return [*lowering.all(given[:-1]), constant(textwrap.dedent(snapshot).strip())]
    if word in WITH_A_TIMEOUT and last and last.type == "object" and _is_only_a_timeout(last):
        return [*lowering.all(given[:-1])]
    is_kept_by_title = "Screenshot" in word or ("Snapshot" in word and "Inline" not in word and "File" not in word)
    return [*lowering.all(given), TITLE] if is_kept_by_title else [*lowering.all(given)]


def _is_only_a_timeout(options: Syntax) -> bool:
    is_plain = "(" not in text(options) and not patches(options)
    return is_plain and [forms.key_of(one) for one in children(options)] == ["timeout"]


def _is_optional(node: Syntax) -> bool:
    """Whether a link of the chain may cut it short."""
    while node.type in ("call_expression", "member_expression", *forms.WRAPPERS):
        if has_token(node, "optional_chain") or has_token(node, "?."):
            return True
        node = children(node)[0]
    return False
