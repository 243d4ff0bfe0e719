"""What each Go file declares, and where its names lead. The files of one package share their names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property

from freezegate import limits
from freezegate.languages.go import constraints, library, paths, skim, spellings
from freezegate.languages.model import Node, operator
from freezegate.languages.python.folders import above, folder_of
from freezegate.languages.syntax import remembered, trees
from freezegate.languages.syntax.reader import Reader
from freezegate.languages.syntax.trees import Syntax, children, text, text_at
from freezegate.text import raw, words

IN_A_FILE = "\0"  # between the path and the name, in the origin of what the test side declares
GRAMMAR = "tree_sitter_go.language"
OWN = ""  # in place of an import path: a file's own package

Found = tuple["File", Syntax]  # a declaration, and where it stands


class Packages:
    """One tree's. Each is a folder, whose path is empty or ends in a slash."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.tree = reader, reader.tree
        self.files: dict[str, File] = {}
        self.text = cache(lambda path: paths.text_of(reader.layout, path))
        self.test_side = cache(self._test_side)
        self.paths_in = cache(self._paths_in)
        self.module = cache(self._module)
        self.folder_of_import = cache(self._folder_of_import)
        self._sketches = cache(self._sketches_in)

    def file(self, path: str) -> File:
        """Raises Invalid. The bodies of its test functions, which are most of it, are not parsed yet."""
        if path not in self.files:
            self.tree.read(path, limits.SOURCE)  # `text` would take one that cannot be read for empty
            outline = skim.outline(self.text(path), self.sketch(path).tests)
            self.files[path] = File(self, path, trees.parse(raw(outline), path, GRAMMAR))
        return self.files[path]

    def sketch(self, path: str) -> skim.Sketch:
        return self._sketches(folder_of(path)).get(path) or skim.sketch(self.text(path))

    def product(self, folder: str) -> list[str]:
        return sorted(set(self.paths_in(folder)).difference(self.test_side(folder)))

    def import_path(self, folder: str) -> str:
        """Empty outside a module."""
        top, name = self.module(folder)
        return name and posixpath.normpath(f"{name}/{folder[len(top) :]}")

    def _folder_of_import(self, folder: str, origin: str) -> str | None:
        """None for a package of another module than those around the folder."""
        for top, name in map(self.module, above(folder)):
            if name and f"{origin}/".startswith(f"{name}/"):
                return top + f"{origin}/"[len(name) + 1 :]
        return None

    def _sketches_in(self, folder: str) -> dict[str, skim.Sketch]:
        what, files = f"sketches of the Go tests in {folder}", self.test_side(folder)
        found = remembered.of_each(self.tree, what, files, lambda path: tuple(skim.sketch(self.text(path))))
        return {path: skim.Sketch(*one) for path, one in found.items()}  # type: ignore[arg-type]

    def _test_side(self, folder: str) -> list[str]:
        return list(filter(self._serves_tests, self.paths_in(folder)))

    def _serves_tests(self, path: str) -> bool:
        """In a folder called `test`, a file that has tests of its own is their subject."""
        layout = self.reader.layout
        return layout.is_test_side(path) and (paths.is_test_side(layout, path) or not paths.has_tests(layout, path))

    def _paths_in(self, folder: str) -> list[str]:
        names = sorted(self.reader.layout.folders.names(folder))
        return [folder + name for name in names if name.endswith(".go") and not paths.is_passed_over(name)]

    def _module(self, folder: str) -> tuple[str, str]:
        """The folder and the name of the nearest."""
        for top in above(folder):
            if found := re.search(r'(?m)^\s*module\s+"?([^\s"]+)', self.text(top + "go.mod")):
                return top, found[1]
        return "", ""


class File:
    def __init__(self, packages: Packages, path: str, root: Syntax) -> None:
        self.packages, self.path, self.folder = packages, path, folder_of(path)
        self._spans = packages.sketch(path).tests
        self.name = cache(self._name)
        self.definitions = cache(self._definitions)
        self.has_methods = cache(lambda owner: any(self.methods(owner)))
        self.package, comments = "", []
        self.imports: list[tuple[str, str]] = []  # each name and path
        self.declarations: list[Syntax] = []  # functions, methods, and the specs of types, variables and constants
        for node in root.named_children:
            if node.type == "comment":
                if not self.package:
                    comments.append(text(node))
            elif node.type == "package_clause":
                self.package = text(children(node)[0])
            elif node.type == "import_declaration":
                self.imports += map(_import, specs_in(node))
            else:
                self.declarations += specs_in(node) or [node]
        self.constraint = constraints.written(path, comments, self.package)
        self.declared = {name: node for node in self.declarations for name in names_of(node)}
        self._dotted = [origin for name, origin in self.imports if name == "."]
        self.heading = " ".join([self.package, self.constraint, *self._dotted])  # it bears on all that the file holds
        self._origins = dict(self.imports)

    def whole(self, node: Syntax) -> Syntax:
        """A declaration with its body, which a test function lacks at first. Raises Invalid."""
        return self._tests[text_at(node, "name")] if self._span(node) else node

    def written(self, node: Syntax) -> str:
        """The text of the same, without a parser."""
        span = self._span(node)
        return self.packages.text(self.path)[span[0] : span[1]] if span else text(node)

    def _span(self, node: Syntax) -> tuple[int, int] | None:
        return self._spans.get(text_at(node, "name")) if node.type == "function_declaration" else None

    @cached_property
    def _tests(self) -> dict[str, Syntax]:
        return {
            text_at(node, "name"): node for node in children(self.packages.reader.parse(self.path)) if self._span(node)
        }

    def member(self, package: str, name: str) -> Node | None:
        """What `package.name` is. None if that is no import."""
        if package not in self._origins:
            return None
        return self._value(self.definitions(name, package), name) or self._outside(name, self._origins[package])

    def _definitions(self, name: str, package: str = "") -> list[Found]:
        """Those on the test side. There are several if each is built somewhere else."""
        if package:
            return self._declaring(name, self._origins[package]) if package in self._origins else []
        if name in self.declared:
            return [(self, self.declared[name])]
        return [found for origin in (OWN, *self._dotted) for found in self._declaring(name, origin)]

    def type_called(self, kind: Syntax | None) -> Found | None:
        """The spec of a type of the test side."""
        if kind and kind.type in ("pointer_type", "generic_type"):
            return self.type_called(children(kind)[0])
        if not kind or kind.type not in ("type_identifier", "qualified_type"):
            return None
        package, _, name = text(kind).rpartition(".")
        found = self.definitions(name, package)
        return found[0] if len(found) == 1 and found[0][1].type == "type_spec" else None

    def methods(self, word: str) -> Iterator[tuple[str, str, Found]]:
        """Those of the package that have this name, or whose type has: each with its type's name and its own."""
        for file in self._neighbours(word, OWN):
            for key, node in file.declared.items():
                owner, space, name = key.partition(" ")
                if space and word in (owner, name):
                    yield owner, name, (file, node)

    @cached_property
    def extensions(self) -> dict[str, list[Node]]:
        """The methods that the folder's test side gives to the product's types, by their names."""
        packages = self.packages
        found: dict[str, list[Node]] = {}
        for path in packages.test_side(self.folder):
            if packages.sketch(path).may_extend:
                file = packages.file(path)
                for key in filter(file.is_an_extension, file.declared):
                    found.setdefault(key.partition(" ")[2], []).append(file.reference(key))
        return found

    def is_an_extension(self, key: str) -> bool:
        owner, is_a_method, _ = key.partition(" ")
        return bool(is_a_method) and not self.definitions(owner)

    def reference(self, name: str) -> Node:
        """To something that this file declares."""
        return Node("import", self.path + IN_A_FILE + name)

    def package_code(self, word: str) -> str:
        """That of the files on the folder's test side which have a word."""
        texts = map(self.packages.text, self.packages.test_side(self.folder))
        return "\n".join(skim.code_of(text) for text in texts if word in text)

    def package_mentions(self, name: str) -> int:
        return skim.mentions(self.package_code(name), name)

    @cached_property
    def shares_loop_variables(self) -> bool:
        """Before Go 1.22, all rounds of a loop have one variable. A build constraint can set a file's version."""
        module = self.packages.text(self.packages.module(self.folder)[0] + "go.mod")
        version = re.search(r"(?<!!)go1\.(\d+)", self.constraint) or re.search(r"(?m)^\s*go\s+1\.(\d+)", module)
        return not version or int(version[1]) < 22

    def _name(self, name: str) -> Node:
        """One that no function declares."""
        if name in self._origins:
            return Node("import", self._origins[name])
        if found := self._value(self.definitions(name), name):
            return found
        if name in library.CONSTANTS:
            return Node("constant", library.CONSTANTS[name])
        if name in library.BUILT_IN:
            return Node("import", name)
        found_in = [self._outside(name, origin) for origin in self._origins_of(name)]
        return operator("one of", *found_in) if found_in[1:] else found_in[0]

    def _origins_of(self, name: str) -> list[str]:
        """The packages that may have a name which the test side lacks: those imported with a dot, and its own."""
        origins = list(self._dotted) if name[0].isupper() else []
        if not self.package.endswith("_test") or not origins:
            origins.append(OWN)
        if len(origins) == 1:
            return origins
        declaring = [origin for origin in origins if self._has_the_word(origin, name)]
        return declaring or [origin for origin in origins if self._folder(origin) is None] or origins

    def _value(self, found: list[Found], name: str) -> Node | None:
        if len(found) < 2:
            return found[0][0].reference(name) if found else None
        return operator("one of", *(Node("opaque", file.constraint, (file.reference(name),)) for file, _ in found))

    def _outside(self, name: str, origin: str) -> Node:
        """The product's names go by their folder, so that they are the same inside their package and outside it."""
        folder = self._folder(origin)
        if folder is not None:
            return Node("import", f"./{folder[:-1]}.{name}" if folder else name)
        if origin == "fmt" and name.startswith("Print") and self.package_mentions("os.Stdout"):
            return Node("import", f"heard.{name}")  # a test may capture it
        if origin == "net/http" and (constant := spellings.of_http(name)):
            return constant
        return Node("import", library.usual_name(origin, name))

    def _folder(self, origin: str) -> str | None:
        return self.folder if origin == OWN else self.packages.folder_of_import(self.folder, origin)

    def _has_the_word(self, origin: str, name: str) -> bool:
        folder = self._folder(origin)
        files = [] if folder is None else self.packages.product(folder)
        return any(name in self.packages.text(path) and name in self.packages.sketch(path).names for path in files)

    def _declaring(self, name: str, origin: str) -> list[Found]:
        return [(file, file.declared[name]) for file in self._neighbours(name, origin) if name in file.declared]

    def _neighbours(self, word: str, origin: str) -> Iterator[File]:
        """The files of a package's test side that this one can see, and that may declare the word."""
        packages, folder = self.packages, self._folder(origin)
        if folder is None:
            return
        for path in packages.test_side(folder):
            is_visible = folder == self.folder or not path.endswith("_test.go")
            if is_visible and word in packages.sketch(path).names:
                file = packages.file(path)
                is_that_package = file.package == self.package if origin == OWN else not file.package.endswith("_test")
                if is_that_package:
                    yield file

    def unnamed_imports(self) -> list[str]:
        """Those of this module that are there for what they do, or whose name is not their folder's."""
        own = [(name, origin) for name, origin in self.imports if name != "." and self._folder(origin) is not None]
        code = skim.code_of(self.packages.text(self.path)) if own else ""
        return [origin for name, origin in own if name == "_" or name not in words(code)]


def specs_in(node: Syntax) -> list[Syntax]:
    """Those of a declaration of imports, types, variables or constants."""
    if node.type in ("function_declaration", "method_declaration"):
        return []
    found = []
    for one in children(node):
        found += specs_in(one) if one.type.endswith("_spec_list") else [one]
    return found


def name_nodes(declaration: Syntax) -> list[Syntax]:
    """Without the commas between them."""
    return [name for name in declaration.children_by_field_name("name") if name.is_named]


def names_of(declaration: Syntax) -> list[str]:
    """A method goes by its type's name, a space and its own."""
    names = list(map(text, name_nodes(declaration)))
    if receiver := declaration.child_by_field_name("receiver"):
        owner = next((one for one in trees.walk(receiver) if one.type == "type_identifier"), None)
        return [f"{text(owner)} {names[0]}"]
    return [name for name in names if name not in ("_", "init")]


def usual_name(origin: str) -> str:
    """`gopkg.in/yaml.v3` and `example.com/go-yaml/v2` are usually called `yaml`."""
    return re.sub(r"^go-|[-.]go$", "", re.sub(r"[/.]v\d+$", "", origin).rpartition("/")[2])


def _import(spec: Syntax) -> tuple[str, str]:
    """Its name and path."""
    origin = text_at(spec, "path")[1:-1]
    return text_at(spec, "name") or usual_name(origin), origin
