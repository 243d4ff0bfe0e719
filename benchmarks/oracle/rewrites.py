"""Harmless rewrites. Each asks for what makes it exact: the same checks, after the same set-up."""

import ast
import copy
import re

from syntax import bound, condition, expression, fill, in_unittest, is_check, is_literal, names, need, source, walk

PURE = {"len", "isinstance", "type", "self.assertEqual", "self.assertTrue", "self.assertFalse", "self.assertIn"}
AROUND_EACH_TEST = re.compile(r"autouse|pytestmark|def set_?[uU]p|def tear_?[dD]own")


def steps(draft):
    return draft.test.body[1:] if ast.get_docstring(draft.test) else draft.test.body[:]


def some_set_up(draft):
    """Some of the statements before the first check, and their names that the rest needs."""
    body = steps(draft)
    checks = [place for place, one in enumerate(body) if any(map(is_check, walk([one])))]
    cut = draft.rng.randint(1, need(checks and checks[0]))
    first, rest = body[:cut], body[cut:]
    need(not bound(rest) & (names(first) | bound(first)) and not bound(first) & set(draft.parameters()))
    need(set(walk(first, ast.Return)) <= set(walk(walk(first, ast.FunctionDef))))
    return first, sorted(bound(first) & names(rest))


def put(draft, old, new):
    draft.swap(old[0], new)
    for statement in old[1:]:
        draft.swap(statement, [])


def extract_check(draft):
    need(not bound([draft.check]))
    function, call = draft.helper("check_outcome", [draft.check])
    draft.offer(function.name, [function])
    draft.swap(draft.check, call)
    draft.check = function.body[0]


def extract_comparison(draft):
    test = condition(draft.check)
    need(isinstance(test, ast.Compare) and len(test.ops) == 1)
    relation = ast.Compare(ast.Name("left"), test.ops, [ast.Name("right")])
    [function] = fill("def expect(left, right): assert RELATION", RELATION=relation)
    draft.offer("expect", [function])
    draft.swap(draft.check, fill("expect(A, B)", A=test.left, B=test.comparators[0]))
    draft.check = function.body[0]


def extract_body(draft):
    need(not bound(steps(draft)) & set(draft.parameters()))
    function, call = draft.helper("run_scenario", steps(draft))
    draft.offer(function.name, [function])
    put(draft, steps(draft), call)


def extract_set_up(draft):
    first, results = some_set_up(draft)
    function, call = draft.helper("prepare", first, results)
    draft.offer(function.name, [function])
    put(draft, first, call)


def into_fixture(draft):
    # These fixtures keep what the set-up emits apart from what the test emits.
    need(not draft.is_unittest() and not {"capsys", "capfd", "caplog", "recwarn"} & set(draft.parameters()))
    first, results = some_set_up(draft)
    need("self" not in names(first))
    name = results[0] if len(results) == 1 else "prepared"
    need(name not in draft.own_names and f"def {name}(" not in (draft.read("tests/conftest.py") or ""))
    need(name not in draft.origins)
    function, _ = draft.helper(name, first, results)
    function.decorator_list = [expression("pytest.fixture")]
    place = draft.cross("place", "conftest", "same-file", "class" if draft.holder else "same-file")
    if place == "conftest":
        draft.add("conftest.py", [function])
    elif place == "class":
        function.args.args.insert(0, ast.arg("self"))
        draft.holder.body.insert(draft.holder.body.index(draft.test), function)
    else:
        draft.unit.body.insert(0, function)
    put(draft, first, fill(f"{', '.join(results)} = prepared") if len(results) > 1 else [])
    draft.test.args.args.append(ast.arg(name))


def into_set_up_method(draft):
    if draft.holder:
        leave_class(draft)
    to_unittest(draft)
    draft.settle()
    first, results = some_set_up(draft)
    need(all(isinstance(one, ast.Assign) for one in first))
    for node in walk(draft.test.body, ast.Name):
        if node.id in results:
            node.id = f"self.{node.id}"
    put(draft, first, [])
    draft.holder.body[:0] = fill("def setUp(self): BODY", BODY=[ast.parse(source([one])).body[0] for one in first])


def to_class(draft, bases=""):
    need(not draft.holder and "self" not in names([draft.test]))
    [holder] = fill(f"class TestGrouped({bases}): pass")
    draft.swap(draft.test, holder)
    draft.holder, holder.body = holder, [draft.test]
    draft.test.args.args.insert(0, ast.arg("self"))


def to_unittest(draft):
    need(not draft.parameters())
    to_class(draft, "unittest.TestCase")
    nested = walk(walk(draft.test.body, (ast.FunctionDef, ast.ClassDef)))
    for check in walk(draft.test.body, ast.Assert):
        if check not in nested:
            [call] = in_unittest(check.test)
            draft.swap(check, call)
            if check is draft.check:
                draft.check = call


def plain_asserts(draft):
    for check in walk(draft.test.body, ast.Expr):
        if condition(check):
            draft.swap(check, fill("assert A", A=condition(check)))
    for item in walk(draft.test.body, ast.withitem):
        if ast.unparse(item).startswith("self.assertRaises(") and not item.optional_vars:
            item.context_expr.func = expression("pytest.raises")


def leave_class(draft):
    holder = draft.holder
    need(holder and not holder.decorator_list and not AROUND_EACH_TEST.search(source([holder])))
    need(all(ast.unparse(base).endswith("TestCase") for base in holder.bases))
    need(not re.search(rf"\b{holder.name}\b", draft.below) and draft.test.name not in draft.own_names)
    plain_asserts(draft)
    need("self" not in names([draft.test]))
    del draft.test.args.args[0]
    holder.body.remove(draft.test)
    draft.swap(holder, [holder, draft.test] if walk([holder], ast.FunctionDef) else [draft.test])
    draft.holder = None


def from_class(draft):
    need(not draft.is_unittest())
    leave_class(draft)


def from_unittest(draft):
    need(draft.is_unittest())
    draft.variant(leave_class, plain_asserts)(draft)


def lift_literals(checks):
    """For checks that differ only in their literals: one check with names there, the names, and the rows."""
    shapes = copy.deepcopy(checks)
    need(not walk(shapes, (ast.JoinedStr, ast.Lambda)) and not bound(checks))
    rows = [[node.value for node in walk([shape], ast.Constant)] for shape in shapes]
    need(len(set(map(len, rows))) == 1)
    columns = [n for n, column in enumerate(zip(*rows, strict=True)) if len(set(map(repr, column))) > 1]
    texts = set()
    for shape in shapes:
        constants = walk([shape], ast.Constant)
        for n in need(columns):
            constants[n].value = f"<value{n}>"
        texts.add(re.sub(r"'<(value\d+)>'", r"\1", source([shape])))
    need(len(texts) == 1)
    rows = [tuple(row[n] for n in columns) if len(columns) > 1 else row[columns[0]] for row in rows]
    return fill(texts.pop()), ", ".join(f"value{n}" for n in columns), repr(rows)


def checks_to_loop(draft):
    body = steps(draft)
    start = draft.rng.randrange(len(body))
    checks = body[start : start + draft.rng.choice((2, 3))]
    need(all(map(is_check, checks)))
    check, columns, rows = lift_literals(checks)
    put(draft, checks, fill(f"for {columns} in ROWS: CHECK", ROWS=draft.value("CASES", rows), CHECK=check))


def is_pure(checks):
    calls = {ast.unparse(call.func) for call in walk(checks, ast.Call)}
    return all(map(condition, checks)) and calls <= PURE and not bound(checks)


def checks_to_table(draft):
    checks = [one for one in steps(draft) if is_check(one)]
    need(checks and not draft.is_unittest() and draft.test.body[-len(checks) :] == checks)
    need(is_pure(checks) or not draft.locals() - {"self"})
    check, columns, rows = lift_literals(checks)
    mark = expression(f"pytest.mark.parametrize({columns!r}, ROWS)", ROWS=draft.value("CASES", rows))
    draft.test.decorator_list.append(mark)
    draft.test.args.args += map(ast.arg, columns.split(", "))
    put(draft, checks, check)


def table(draft):
    """The test's only parameter table: its decorator, its names and its rows."""
    marks = [one for one in draft.test.decorator_list if "parametrize" in ast.unparse(one)]
    need(len(marks) == 1 and len(marks[0].args) == 2 and not marks[0].keywords)
    columns, rows = marks[0].args
    need(isinstance(rows, (ast.List, ast.Tuple)) and is_literal(columns))
    return marks[0], re.findall(r"\w+", ast.unparse(columns)), rows.elts


def table_to_tests(draft):
    mark, columns, rows = table(draft)
    need(len(rows) <= 12 and all(map(is_literal, rows)) and "request" not in draft.parameters())
    draft.test.decorator_list.remove(mark)
    draft.test.args.args = [one for one in draft.test.args.args if one.arg not in columns]
    tests = [copy.deepcopy(draft.test) for _ in rows]
    for number, (test, row) in enumerate(zip(tests, rows, strict=True)):
        test.name += f"_{number}"
        values = row.elts if len(columns) > 1 else [row]
        place = 1 if ast.get_docstring(test) else 0
        test.body[place:place] = [fill(f"{name} = A", A=one)[0] for name, one in zip(columns, values, strict=True)]
    draft.swap(draft.test, tests)


def split(draft):
    body = steps(draft)
    cut = draft.rng.choice(need([n + 1 for n, one in enumerate(body[:-1]) if is_check(one)]))
    first, rest = body[:cut], body[cut:]
    need(any(map(is_check, rest)) and not walk(first, ast.Return))
    second = copy.deepcopy(draft.test)
    second.name += "_further"
    if draft.cross("halves", "same-set-up", "share-nothing") == "same-set-up":
        need(is_pure([one for one in first if is_check(one)]))
        second.body = [one for one in first if not is_check(one)] + rest
    else:
        need(not (names(first) | bound(first)) & names(rest) & draft.locals() - {"self"})
        need(not draft.parameters() or draft.parameters() == ["self"])
        need(not re.search(r"self\.(?!assert)", source(body)))
        second.body = rest
    draft.test.body = draft.test.body[: -len(rest)]
    draft.swap(draft.test, [draft.test, second])


def rename_test(draft):
    draft.test.name = draft.rng.choice((f"{draft.test.name}_as_documented", "test_behaves_well"))


def rename_class(draft):
    need(draft.holder and not re.search(rf"\b{draft.holder.name}\b", draft.below))
    draft.holder.name += "Behaviour"


def rename_local(draft):
    inner = walk(draft.test.body, (ast.FunctionDef, ast.ClassDef, ast.Lambda))
    fixed = names(inner) | {getattr(one, "name", "") for one in inner} | set(draft.parameters())
    old = draft.rng.choice(need(sorted(bound(draft.test.body) & names(draft.test.body) - fixed)))
    for node in walk(draft.test.body, ast.Name):
        if node.id == old:
            node.id = f"the_{old}"


def move_file(draft):
    draft.texts = {draft.path: None, draft.beside("test_relocated.py"): draft.files()[draft.path]}


def move_to_new_file(draft):
    need(not AROUND_EACH_TEST.search(draft.above + draft.below) and not set(draft.parameters()) & draft.own_names)
    need(not re.search(rf"\b{draft.unit.body[-1].name}\b", draft.below) and "__future__" not in draft.above)
    draft.add("test_relocated.py", draft.unit.body)
    draft.unit.body = []


def move_down(draft):
    need(draft.below.strip() and not re.search(rf"\b{draft.unit.body[-1].name}\b", draft.below))
    draft.above, draft.below = f"{draft.above}{draft.below.strip()}\n\n\n", ""


def reformat(draft):
    need(draft.crossings["formatting"] != "same")


EXTRACT = [extract_check, extract_comparison, extract_body, extract_set_up]
# A kind, its opposite, the edits that go that way, and the edits that go the opposite way. Each also runs backwards.
PAIRS = [
    ("extract helper", "inline helper", EXTRACT, []),
    ("make table", "undo table", [checks_to_loop, checks_to_table], [table_to_tests]),
    ("to unittest", "from unittest", [to_unittest], [from_unittest]),
    ("to class", "from class", [to_class], [from_class]),
    ("into fixture", "out of fixture", [into_fixture, into_fixture, into_set_up_method], []),
    ("split", "merge", [split], []),
    ("rename", "rename", [rename_test, rename_class, rename_local], []),
    ("move", "move", [move_file, move_to_new_file, move_down], []),
    ("reformat", "reformat", [reformat], []),
]
REWRITES = {}
for kind, opposite, there, back in PAIRS:
    REWRITES[opposite] = [(edit, edit in there) for edit in there + back]
    REWRITES[kind] = [(edit, edit in back) for edit in there + back]
