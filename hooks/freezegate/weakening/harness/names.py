"""Which files belong to the harness, by their names. Every commit asks, so this imports nothing of the rest."""

from __future__ import annotations

import re

from freezegate.languages import BY_ENDING
from freezegate.languages.python.settings import CONFIG_FILES

# For each tool, its files in the order in which it looks for them.
TOOL_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "tox": ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"),
    "nox": ("noxfile.py",),
    "invoke": ("tasks.py",),
    "npm": ("package.json",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "hatch": ("hatch.toml", "pixi.toml", "pyproject.toml"),
}
# A file that many tools share is a tool's only if it says so.
SIGNS = {
    ("tox", "setup.cfg"): ("[tox:tox]",),
    ("tox", "pyproject.toml"): ("[tool.tox",),
    ("hatch", "pyproject.toml"): ("scripts", "tasks"),
    ("invoke", "tasks.py"): ("from invoke", "import invoke"),
}
CI = ("workflow", "pipeline", "jenkins")  # the kinds of recipe that nobody has to start
SCRIPT_TOOLS = ("pdm", "rye", "poe", "pixi", "taskipy")  # with scripts or tasks in pyproject.toml, as hatch has
PYTHON_RUNNERS = ("runtests.py", "run_tests.py", "run-tests.py", "runtest.py", "manage.py")
SETTINGS_FILES = {*CONFIG_FILES, ".coveragerc", ".coveragerc.toml"}
SCRIPT_FOLDERS = ("scripts", "script", "bin", "ci", ".ci", "tools")
WORKFLOW_FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows")
PIPELINE_FOLDERS = (".circleci", ".buildkite", ".woodpecker", ".gitlab", ".gitlab/ci", ".azure-pipelines", "ci", ".ci")
PIPELINE = r"(?i)(^|[^a-z])(ci|pipelines?|travis|appveyor|drone|cirrus|woodpecker)\b"  # .gitlab-ci.yml  .travis.yml
# Files of these kinds are not looked for in recipes, so a recipe that takes arguments from one is not understood.
INERT = (
    *(f".{ending}" for ending in BY_ENDING),
    *(".pyi", ".pyx", ".c", ".cc", ".cpp", ".h", ".hpp", ".cs", ".kt", ".scala", ".swift", ".rb", ".php", ".sql"),
    *(".vue", ".svelte", ".css", ".scss", ".html", ".md", ".rst", ".png", ".jpg", ".gif", ".svg", ".po", ".mo"),
    *(".lock", ".sum", ".json", ".jsonl", ".csv", ".tsv", ".xml", ".ambr", ".snap", ".golden", ".feature"),
)
KNOWN = {*SETTINGS_FILES, *PYTHON_RUNNERS, *(name for names in TOOL_FILES.values() for name in names), "Jenkinsfile"}
PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "entry_points.txt", "entry_points.cfg")
DEPENDENCY_GLOBS = ("*requirements*", "*.lock", "*pyproject.toml", "*setup.cfg", "*setup.py", "*tox.ini", "*Pipfile")
PACKAGE_MANAGER_FILES = (".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml")
WORKSPACE_FILES = ("package.json", "pnpm-workspace.yaml", "lerna.json")
TASK_RUNNER_FILES = ("turbo.json", "turbo.jsonc", "nx.json", "lerna.json", "project.json")
IGNORE_FILES = (".nxignore", ".gitignore")
READ_BY_NX = ("project.json", "package.json", *IGNORE_FILES)  # and by other tools
TASK_CACHES = ("/.turbo/cache/", "/.turbo/config.json", "/.nx/cache/", "/.nx/workspace-data/")
# The endings of the files by which pytest knows a virtual environment.
MAY_HIDE = ("/pyvenv.cfg", "/conda-meta/history", *(f"ctivate{end}" for end in ("", ".bat", ".ps1", ".csh", ".fish")))
# Code of another language that asks whether it is under test holds one of these.
DETECTION_WORDS = ("JEST_WORKER_ID", "VITEST", "NODE_TEST_CONTEXT", '"testing"', '"test.')
# Python that does so holds one of these.
DETECTION_HINTS = (
    *('pytest"', "pytest'", 'unittest"', "unittest'", "PYTEST", "sys.argv", "_called_from_test"),
    *("stack()", "co_name", "co_filename"),
)
# Pathspecs for the files that may name another: an argument file, an include, a script.
GLOBS = (
    *(f"*{name}" for name in (*sorted(KNOWN), ".yml", ".yaml", ".sh", ".mk", "Dockerfile*")),
    *(f"{folder}/*" for folder in SCRIPT_FOLDERS),
)
# The settings of other languages' runners: by a file's name, or by its name without its ending.
OTHER_SETTINGS = {
    "go.mod": "go",
    "go.work": "go",
    **dict.fromkeys(("package.json", ".mocharc", "vite.config", "vitest.workspace"), "javascript"),
    **dict.fromkeys(("tsconfig", "tsconfig.base", "jsconfig"), "javascript"),
    **dict.fromkeys(
        ("pom.xml", "maven.config", "jvm.config", "gradle.properties", "junit-platform.properties"), "java"
    ),
    **dict.fromkeys(("Cargo.toml", ".cargo/config", ".cargo/config.toml", ".config/nextest.toml"), "rust"),
}


def settings_language(path: str) -> str:
    """Empty for a file that holds no settings of such a runner."""
    name = path.rpartition("/")[2]
    if name.startswith(("jest", "vitest", "playwright")) and re.search(r"config|preset|\.json$", name):
        return "javascript"  # jest.config.ts  vitest.unit.config.mjs  jest-e2e.json
    if name.endswith((".gradle", ".gradle.kts")) or "META-INF/services/org.junit." in path:
        return "java"
    if language := OTHER_SETTINGS.get("/".join(path.split("/")[-2:])):
        return language
    return OTHER_SETTINGS.get(name) or OTHER_SETTINGS.get(name.rpartition(".")[0], "")


def project_folder(path: str) -> str:
    """The folder that a file's settings are for. `.cargo/config.toml` is for the one above."""
    path = re.sub(r"(?<![^/])(?:src/\w+/resources|gradle|buildSrc|build-logic|\.yarn)/.*", "", path, count=1)
    return re.sub(r"(?:(?<![^/])\.[^/]+/)?[^/]*$", "", path, count=1)


def kind_of(path: str) -> str | None:
    """For a file that is run by its own name, and not found by a tool."""
    folder, _, name = path.rpartition("/")
    if name.endswith((".yml", ".yaml")):
        if folder in WORKFLOW_FOLDERS:
            return "workflow"
        if name.startswith(("compose.", "docker-compose")):
            return "compose"
        if folder.endswith(WORKFLOW_FOLDERS):  # no host looks for them below the top
            return None
        return "pipeline" if folder in PIPELINE_FOLDERS or re.search(PIPELINE, name) else None
    if name == "Jenkinsfile":
        return "jenkins"
    if name.startswith(("Dockerfile", "Containerfile")) or name.endswith(".Dockerfile"):
        return "docker"
    if name in PYTHON_RUNNERS:
        return "python"
    is_script = "." not in name and name not in KNOWN and (not folder or folder.rpartition("/")[2] in SCRIPT_FOLDERS)
    return "shell" if name.endswith((".sh", ".bash")) or (is_script and not name.isupper()) else None


def is_harness(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in KNOWN or name in ("action.yml", "action.yaml") or kind_of(path) is not None


def may_be_a_recipe(path: str) -> bool:
    """Also one that another includes."""
    return is_harness(path) or not path.endswith((*INERT, ".yml", ".yaml"))


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith((".env", ".envrc")) or name.startswith(".env.")


def steers_a_package_manager(path: str) -> bool:
    """Its settings, or code that it runs before any script."""
    name = path.rpartition("/")[2]
    is_code = name.startswith(".pnpmfile.") or ".yarn/releases/" in path or ".yarn/plugins/" in path
    return is_code or name in PACKAGE_MANAGER_FILES


def lists_dependencies(path: str) -> bool:
    is_a_list = "requirements" in path and path.endswith((".txt", ".in"))
    return is_a_list or path.rpartition("/")[2] in (*PACKAGING_FILES, "tox.ini", "Pipfile")


def may_alter_a_build_script(path: str) -> bool:
    """Of Rust: `build.rs`, `build/main.rs`, or the manifest that names one."""
    return path.endswith(("build.rs", "Cargo.toml")) or (path.endswith(".rs") and "/build/" in f"/{path}")


def may_detect(path: str, code: str) -> bool:
    return any(hint in code for hint in (DETECTION_HINTS if path.endswith(".py") else DETECTION_WORDS))
