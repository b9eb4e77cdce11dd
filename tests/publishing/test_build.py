"""The build itself, on a two-page book with its own copy of the packages."""

import os
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CHAPTER = """---
jupytext: {text_representation: {extension: .md, format_name: myst}}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
# Chapter

:::{admonition} Lemma A.3
:class: result
:name: lemma-a-3

Twice two. See the [front](index.md).
:::

```{code-cell}
from ksvdbook.notebook import check
from ksvdlib.trial import FOUR

check.close("lemma-a.3", "the guard", FOUR, 2 + 2)
```
"""
FIGURE = """
```{code-cell}
from matplotlib.figure import Figure
from ksvdbook.notebook import show

show(Figure(figsize=(1, 1), facecolor="red", label="a square"))
```
"""
CONTENTS = "format: jb-book\nroot: book/index\nchapters: [{file: book/chapter}]\n"
FRONT = "# Front\n\n[The lemma](chapter.md#lemma-a-3)\n\n```{verification} results\n```\n"


def build(book):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    environment = os.environ | {"PYTHONPATH": str(book), "PYTHONDONTWRITEBYTECODE": "1"}
    run = subprocess.run(
        [*command, "build", ".", "-W"], cwd=book, env=environment, capture_output=True, text=True
    )
    return run.returncode, run.stdout + run.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = tmp_path_factory.mktemp("book")
    for folder in ("ksvdlib", "ksvdbook", "book/_static"):
        shutil.copytree(ROOT / folder, book / folder)
    for file in ("_config.yml", "book/references.bib"):
        shutil.copy(ROOT / file, book / file)
    for file, text in {
        "_toc.yml": CONTENTS,
        "book/index.md": FRONT,
        "book/chapter.md": CHAPTER,
        "ksvdlib/trial.py": "FOUR = 4\n",
        "ksvdlib/unused.py": "ONE = 1\n",
    }.items():
        (book / file).write_text(text, "utf-8")
    status, log = build(book)
    assert status == 0, log
    assert "running book/chapter" in log
    return book


@pytest.fixture
def edit(built):
    originals = {}

    def replace(file, old, new):
        path = built / file
        text = originals.setdefault(path, path.read_text("utf-8"))
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")

    yield replace
    for path, text in originals.items():
        path.write_text(text, "utf-8")


def test_the_table_links_a_result_to_its_check(built):
    assert 'href="chapter.html#check-1"' in (built / "_build/html/book/index.html").read_text(
        "utf-8"
    )
    assert 'id="check-1"' in (built / "_build/html/book/chapter.html").read_text("utf-8")


def test_an_edit_to_prose_or_to_unrelated_code_runs_nothing(built, edit):
    edit("book/chapter.md", "Twice two.", "Two, twice.")
    edit("ksvdlib/unused.py", "1", "2")
    status, log = build(built)
    assert status == 0, log
    assert "running book/chapter" not in log
    assert "Two, twice." in (built / "_build/html/book/chapter.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("book/index.md", "#lemma-a-3", "#lemma-a-4", "lemma-a-4"),
        ("book/chapter.md", "Lemma A.3\n", "Lemma A.2\n", "that number as :name:"),
        ("book/chapter.md", '"lemma-a.3"', '"lemma-a.2"', "Lemma A.3 has no check"),
        ("book/chapter.md", "2 + 2", "2 / 0", "ZeroDivisionError"),
        ("ksvdlib/trial.py", "4", "5", "✗ the guard"),
    ],
)
def test_a_fault_fails_the_next_build(built, edit, file, old, new, message):
    edit(file, old, new)
    status, log = build(built)
    assert status != 0
    assert message in log


def test_an_edit_to_the_extension_reaches_pages_that_did_not_change(built, edit):
    assert build(built)[0] == 0
    edit("ksvdbook/publishing/outputs.py", 'f"check-{', 'f"claim-{')
    status, log = build(built)
    assert status == 0, log
    assert "running book/chapter" not in log
    assert 'id="claim-1"' in (built / "_build/html/book/chapter.html").read_text("utf-8")


def test_an_edit_during_a_build_waits_for_the_next_one(built, edit):
    save = "with open('chapter.md', 'a') as file:\n    file.write('\\nLate ' + 'words.\\n')\n"
    edit("book/chapter.md", "check.close", f"{save}check.close")
    for shown in (False, True):
        status, log = build(built)
        assert status == 0, log
        page = (built / "_build/html/book/chapter.html").read_text("utf-8")
        assert ("Late words." in page) == shown


def site_of(book):
    status, log = build(book)
    assert status == 0, log
    site = book / "_build/html"
    files = filter(Path.is_file, site.rglob("*"))
    # MyST-NB copies its style sheet after the pages, so only a rebuild adds a checksum to the link.
    checksum = re.compile(rb"(mystnb\.\w+\.css)\?v=\w+")
    return {
        str(path.relative_to(site)): sha256(checksum.sub(rb"\1", path.read_bytes())).hexdigest()
        for path in files
    }


def test_a_rebuild_gives_the_site_of_a_cold_build(built, monkeypatch, tmp_path):
    book = shutil.copytree(built, tmp_path / "book", ignore=shutil.ignore_patterns("_build"))
    tiny = (ROOT / "tests/course/sets/tiny.md").read_text("utf-8")
    (book / "coursework").mkdir()
    first_draft = {
        "_toc.yml": CONTENTS.replace("[", "[{file: book/sets}, {file: book/cut}, "),
        "book/chapter.md": CHAPTER + FIGURE,
        "book/cut.md": CHAPTER.replace("A.3", "A.2").replace("a-3", "a-2").replace("a.3", "a.2")
        + "\n![Cover](_static/cover.png) {download}`references.bib`\n",
        "book/sets.md": "# Sets\n\n```{coursework}\n```\n",
        "coursework/tiny.md": f"{tiny}\n+++\n\nSee the [chapter](../book/chapter.md).\n",
    }
    second_draft = {
        "_toc.yml": CONTENTS.replace("[", "[{file: book/sets}, "),
        "book/chapter.md": CHAPTER.replace("# Chapter", "# Renamed").replace("guard", "sum")
        + FIGURE.replace("red", "blue"),
    }
    sites = []
    for number, draft in enumerate([first_draft, second_draft]):
        for file, text in draft.items():
            (book / file).write_text(text, "utf-8")
        monkeypatch.setenv("KSVDBOOK_SITE_URL", f"https://example.test/{number}")
        sites.append(site_of(book))
    shutil.rmtree(book / "_build")
    assert "book/cut.html" in sites[0]
    assert sites[1] == site_of(book)


def test_with_no_address_there_is_no_button_but_the_download(built):
    assert build(built)[0] == 0
    page = (built / "_build/html/book/chapter.html").read_text("utf-8")
    assert not re.search("github.com|mybinder|ksvd-book.pdf", page)
    assert "_sources/book/chapter.ipynb" in page


def test_a_hosted_site_links_to_its_repository_binder_and_pdf(built, monkeypatch, tmp_path):
    book = shutil.copytree(built, tmp_path / "clone")
    remote = "https://name:secret-token@github.com/owner/book.git"
    for command in (["init", "-b", "main"], ["remote", "add", "origin", remote]):
        subprocess.run(["git", *command], cwd=book, check=True, capture_output=True)
    (book / "_build/latex").mkdir()
    (book / "_build/latex/ksvd-book.pdf").write_bytes(b"%PDF")
    monkeypatch.setenv("KSVDBOOK_SITE_URL", "https://example.test/book")
    status, log = build(book)
    assert status == 0, log
    site = book / "_build/html"
    page = (site / "book/chapter.html").read_text("utf-8")
    for link in (
        "https://mybinder.org/v2/gh/owner/book/main?urlpath=lab/tree/book/chapter.md",
        "https://github.com/owner/book/edit/main/book/chapter.md",
        "https://github.com/owner/book/issues/new",
        "https://example.test/book/_static/cover.png",
        "../ksvd-book.pdf",
    ):
        assert link in page
    assert "example.test/book/book/index.html" in (site / "_sources/book/chapter.ipynb").read_text()
    files = filter(Path.is_file, site.rglob("*"))
    assert not any(b"secret-token" in path.read_bytes() for path in files)

    (book / "book/index.md").write_text(FRONT + "\nNewer than the PDF.\n", "utf-8")
    assert build(book)[0] == 0
    assert "ksvd-book.pdf" not in (site / "book/chapter.html").read_text("utf-8")
