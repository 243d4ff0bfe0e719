"""The state that Java's tests share, since one virtual machine runs them all."""

from __future__ import annotations

import re

from freezegate.languages.java.library import COMMON, JUNIT_4, JUNIT_5, SHARED
from freezegate.languages.java.outline import METHOD, Class
from freezegate.languages.java.reader import Reader
from freezegate.languages.syntax.leaks import Leaks
from freezegate.languages.syntax.sharing import Patch
from freezegate.languages.syntax.tidy import tidied
from freezegate.languages.syntax.trees import text

PROPERTY = Patch("the system property {}", ("setProperties", "getProperties", "RestoreSystemProperties"))
MOCKED = Patch("the mock of {}", ("close", "closeOnDemand", "clearAllCaches", "clearInlineMocks"))


class JavaLeaks(Leaks):
    SUSPECT = r"""(?x)
        ([;{})]|//((?!//).)*\n) \s* (                            # a statement starts
            (?!Assert|Assum|(System|Collections|Arrays|Files|Thread|Mockito|HELPERS)\.)
            [A-Z]\w* (\.\w+)+ (
                \( | (\[.{0,200}\])?\s*[-+*|]?=[^=]              # Calc.RATES.put(  Calc.rate =
              | \[.{200})                                        # too long to search to its end
          | (set|enable|disable|configure)([A-Z]\w*)?\((?!\)))   # a setter that is imported
      | =\s*[A-Z]\w*\.(?!class)\w+;                              # another name for a static field
      | getInstance|get(Declared)?Field\(|mockStatic|mockConstruction|setProperty|setDefault"""
    VARIABLE = r"\bstatic\b[^(){}=;]*?(\w+)\s*[=;]"
    PATCHES = {  # noqa: RUF012
        **dict.fromkeys(("System.setProperty", "System.clearProperty"), PROPERTY),
        **dict.fromkeys(("mockStatic", "mockConstruction"), MOCKED),
        "Locale.setDefault": Patch("the default locale"),
        "TimeZone.setDefault": Patch("the default time zone"),
    }
    LEAD_ON = ("getInstance", "instance", "getDefault", "getDeclaredField", "getField")

    @property
    def _reader(self) -> Reader:
        assert isinstance(self.side.reader, Reader)
        return self.side.reader

    def helper_files(self, path: str) -> list[str]:
        """Those of its bases, and of the classes whose static methods it may call."""
        reader = self._reader
        classes, file = reader.classes, reader.classes.file(path)
        found = [base for one in file.all_classes() for base in classes.line(one)]
        if not found:
            return []
        owners = [classes.at(file, owner) for listed in file.static_imports.values() for owner in listed]
        names = set(re.findall(r"(?m)(?:^|[;{=])[ \t]*([A-Z]\w*)\.[a-z]\w*\(", tidied(reader.text(path))))
        owners += (classes.called(found[0], name) for name in names)
        found += (one for one in owners if isinstance(one, Class))
        return sorted({one.file.path for one in found} - {path})

    def suspect(self, path: str) -> str:
        """A call of the test side's own classes is suspect only for what their methods do."""
        files = map(self._reader.classes.file, (path, *self.helpers_of(path)))
        names = (re.escape(one.name) for file in files for one in file.all_classes())
        return self.SUSPECT.replace("HELPERS", "|".join(names))

    def definitions(self, path: str) -> list[tuple[str, str]]:
        """Only the methods that tests may call. A class has the text of all of them, and most tests name theirs."""
        classes = self._reader.classes
        members = (member for one in classes.file(path).all_classes() for member in one.members)
        return [(one.name, text(one.node)) for one in members if one.kind == METHOD and not classes.is_a_test(one)]

    def is_the_products(self, name: str) -> bool:
        is_a_librarys = name.partition(".")[0] in COMMON or name.startswith((SHARED, JUNIT_4, JUNIT_5))
        return not is_a_librarys and bool(self.homes(name))
