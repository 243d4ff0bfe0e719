"""The three ways to name a test: a pytest node id, a JUnit `classname::name`, or a bare function name."""

from __future__ import annotations

DOCTESTS = "doctests"  # a file's examples are one test, `path::doctests`
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")  # whose tests' names are any text


def without_parameters(name: str) -> str:
    """A bracket in the file's own path is not a parameter."""
    start = name.find("[", max(name.find("::"), 0))
    has_parameters = start > 0 and name.endswith("]") and not file_of(name).endswith(JAVASCRIPT)
    return name[:start] if has_parameters else name


def file_of(name: str) -> str:
    """The part that names a file, if the name is a node id."""
    return name.partition("::")[0]


def function_of(name: str) -> str:
    return without_parameters(name).rpartition("::")[2]


def doctests_of(path: str) -> str:
    return f"{path}::{DOCTESTS}"


def is_doctests(name: str) -> bool:
    return name == doctests_of(file_of(name))


def is_bare(name: str) -> bool:
    return "::" not in name and "/" not in name and not name.endswith(".py")


def is_python(name: str) -> bool:
    return file_of(name).endswith(".py")


def junit_form(node_id: str) -> str:
    """`classname::name` as pytest reports it. The reverse mapping is ambiguous, so there is none."""
    plain = without_parameters(node_id)
    path, _, rest = plain.partition("::")
    classes, _, function = rest.rpartition("::")
    module = path.removesuffix(".py").replace("/", ".")
    classname = f"{module}.{classes.replace('::', '.')}" if classes else module
    return f"{classname}::{function}{node_id[len(plain) :]}"


def spellings(node_id: str) -> tuple[str, str, str]:
    """Every name under which a row may list this test."""
    return node_id, junit_form(node_id), function_of(node_id)
