"""The three dialects."""

import json
import os
import re

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from pathspec import PathSpec

from freezegate.formats import codeowners_syntax, patterns
from freezegate.formats.codeowners import CodeOwners


def parse(text, path="CODEOWNERS", dialect="auto"):
    return CodeOwners(codeowners_syntax.parse(text.encode(), path, dialect), path)


def owners(table, path):
    return {owner for requirement in table.requirements(path) for owner in requirement.owners}


def test_public_files_give_their_right_answers(corpus):
    files = list((corpus / "codeowners").glob("*.CODEOWNERS"))
    assert files
    for file in files:
        text, answers = file.read_text(), file.with_suffix(".expected.tsv")
        assert codeowners_syntax.dialect_of("CODEOWNERS", text.splitlines()) == file.name.partition("--")[0]
        table = parse(text)
        assert table.doubts == []
        for line in answers.read_text().splitlines() if answers.exists() else ():
            path, _, wanted = line.partition("\t")
            assert owners(table, path) == set(wanted.split()), (file.name, path)


def test_public_patterns(corpus):
    for case in json.loads((corpus / "codeowners/hmarr--patterns.json").read_text()):
        table = parse(case["pattern"] + " @a", dialect="github")
        assert {path: bool(owners(table, path)) for path in case["paths"]} == case["paths"], case["name"]


@pytest.mark.parametrize(
    ("where", "text", "path", "wanted"),
    [
        (".github/CODEOWNERS", "\ufeff* @a\r\n\r\n/docs/* @b # why\r\n", "docs/x.md", "@b"),
        (".github/CODEOWNERS", "* @a\n/docs/* @b\n", "docs/deep/x.md", "@a"),
        (".github/CODEOWNERS", "* @a\n/free/\n", "free/x", ""),
        (".github/CODEOWNERS", "a/b @a\n", "x/a/b", ""),
        (".github/CODEOWNERS", "/a/ @a\n", "a/new\nline", "@a"),
        (".gitlab/CODEOWNERS", "a/b @a\n", "x/a/b", "@a"),
        ("CODEOWNERS", "[One] @a\n*.py\n[Two] @b\n*.py @c\n", "x.py", "@a @c"),
        ("CODEOWNERS", "[One] @a\n*\n!*.lock\n", "x.lock", ""),
        (".gitea/CODEOWNERS", "src/.* @a\n!docs/.* @b\n", "src/x", "@a @b"),
        ("CODEOWNERS", "(?i)src/.*\\\\.py @a\n", "SRC/x.py", "@a"),
        (".github/CODEOWNERS", "* @a\n/src/pay/ payments\n", "src/pay/x", "@a"),
        (".github/CODEOWNERS", "* @a\n/src/ @b @@maintainer\n", "src/x", "@a"),
        (".github/CODEOWNERS", "* @a\n/src/ @b,@c\n", "src/x", "@a"),
        (".github/CODEOWNERS", "* @a\n***/*.rb\n", "src/x.rb", "@a"),
        (".github/CODEOWNERS", "* @a\n\\#notes\n", "#notes", "@a"),
        (".github/CODEOWNERS", "/ @a\n", "x", ""),
        ("CODEOWNERS", "* @a\n[Docs]]\n*.md @b\n", "x.md", "@a @b"),
        ("CODEOWNERS", "* @a\n[Docs][x]\n*.md @b\n", "x.md", "@a @b"),
        (".gitlab/CODEOWNERS", "* @a\n[]\n*.md @b\n", "x.md", "@a @b"),
        (".gitlab/CODEOWNERS", "* @a\n[Docs]@b\n*.md\n", "x.md", "@a @b"),
        (".gitlab/CODEOWNERS", "* @a\n[Dd]ocs/ @b\n*.md @c\n", "x.md", "@a @c"),
        (".gitlab/CODEOWNERS", "* @a\n!/src/gen\n", "src/gen/x", "@a"),
        (".gitlab/CODEOWNERS", "* @a\n!/src/gen\n", "src/gen", ""),
        (".gitlab/CODEOWNERS", "* @a\n!/src/gen/\n", "src/gen/deep/x", ""),
        (".gitlab/CODEOWNERS", "* @a\n!/src/**\n", "src/gen/x", "@a"),
        (".gitlab/CODEOWNERS", "* @a\n/src @b\n", "src/x", "@a"),
        (".gitlab/CODEOWNERS", "* @a\n*.d\n", "conf.d/x", "@a"),
        (".gitlab/CODEOWNERS", "!/src/\n!/src/\n/src/**/* @a\n", "src/x", "@a"),
        (".gitlab/CODEOWNERS", "/ @a\n", "deep/.x", "@a"),
        (".gitlab/CODEOWNERS", "/src/ @a,@b (@c/d).\n", "src/x", "@a @b @c/d"),
        (".gitlab/CODEOWNERS", "/v[0-9]/[!a]?\\*.py @a\n", "v1/bb*.py", "@a"),
        (".gitlab/CODEOWNERS", "/a[!b]c @a\n", "a/c", ""),
        (".gitea/CODEOWNERS", "/src/.* @a\n", "src/x", "@a"),
        (".gitea/CODEOWNERS", "!/docs/.* @a\n", "docs/x", ""),
        (".gitea/CODEOWNERS", "src/.* a org/team\n", "src/x", "@a @org/team"),
    ],
)
def test_dialects(where, text, path, wanted):
    assert owners(parse(text, where), path) == set(wanted.split())


@pytest.mark.parametrize(
    ("where", "text"),
    [
        (".github/CODEOWNERS", "* @a\n!src/\n"),
        (".github/CODEOWNERS", "/src/ team-without-at\n"),
        (".github/CODEOWNERS", "/src/\\"),
        (".gitlab/CODEOWNERS", "[Unclosed @a\n/other/\n"),
        (".gitlab/CODEOWNERS", "* @a\n/src/ typo\n"),
        (".gitlab/CODEOWNERS", "[Docs][x] @a\n/src/\n"),
        (".gitlab/CODEOWNERS", "/src/[ab @a\n"),
        (".gitlab/CODEOWNERS", "/src/[z-a] @a\n"),
        (".gitea/CODEOWNERS", "src/(.* @a\n"),
        (".gitea/CODEOWNERS", "[[:alpha:]]+/x @a\n"),
    ],
)
def test_a_line_that_we_cannot_understand_unprotects_nothing_and_is_named(where, text):
    table = parse(text, where)
    assert owners(table, "src/x")
    assert table.doubts[0].startswith(f"{where}:")


SEGMENTS = st.sampled_from(["a", "b.py", ".py", "a.b", "*", "**", "*.py", "a*", "?.py", "[ab]", "*.b", "\\*", "a b"])
GLOBS = st.tuples(
    st.sampled_from(["", "/"]), st.lists(SEGMENTS, min_size=1, max_size=3).map("/".join), st.sampled_from(["", "/"])
).map("".join)


@given(st.lists(GLOBS, max_size=6), st.lists(SEGMENTS, min_size=1, max_size=4).map("/".join))
def test_the_index_finds_what_trying_every_pattern_finds(globs, path):
    matcher = patterns.Matcher(patterns.index([patterns.from_glob(glob) for glob in globs]), "test")
    assert matcher.matches(path) == [
        n for n, glob in enumerate(globs) if PathSpec.from_lines("gitignore", [glob]).match_file(path)
    ]


@given(st.text("a/*?.] \t-^", max_size=6))
def test_a_pattern_is_refused_at_once_or_means_what_pathspec_says(glob):
    try:
        pattern = patterns.from_glob(glob)
    except ValueError:
        reject()
    path = re.sub(r"[*?]", "a", glob).strip().strip("/") + "/a"
    matcher = patterns.Matcher(patterns.index([pattern._replace(needle="", keys=[])]), "test")
    assert bool(matcher.matches(path)) == bool(PathSpec.from_lines("gitignore", [glob]).patterns[0].match_file(path))


@pytest.mark.parametrize("spelling", ["billing", "@billing"])
def test_the_policy_names_a_gitea_owner_with_or_without_the_at_sign(world, spelling):
    reviewers = [world.reviewer("first"), world.reviewer("second", handles=[spelling])]
    world.set_policy(protected_owners=[spelling], reviewers=reviewers)
    world.land({".github/CODEOWNERS": None, ".gitea/CODEOWNERS": "billing/.* billing\n"})
    world.commit(files={"billing/rates.py": ""})
    assert "or ask:    Second runs" in world.freezegate("check", code=1).said


def soup(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


@settings(max_examples=400)
@given(
    soup("a", "/", "*", "\\", " ", "\n", "#", "!", "[", "]", "^", "@a", "(", "z-a", "\r", "\udcff", "{9", "?"),
    st.sampled_from(["github", "gitlab", "gitea", "auto"]),
)
def test_any_text_is_read_alike_with_any_line_ends_and_each_doubt_names_its_line(text, dialect):
    table, windows = (
        CodeOwners(codeowners_syntax.parse(os.fsencode(one), "CODEOWNERS", dialect), "CODEOWNERS")
        for one in (text, "\ufeff" + re.sub("\r?\n", "\r\n", text))
    )
    assert owners(table, "a/a") == owners(windows, "a/a")
    assert all(requirement.owners for requirement in table.requirements("a/a"))
    assert all(1 <= int(doubt.split(":")[1]) <= len(text.splitlines()) for doubt in table.doubts)
