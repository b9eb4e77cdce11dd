"""Know the pages that have cells, and which of them changed since the last build."""

from pathlib import Path
from typing import Any, NamedTuple

from myst_nb.core.read import create_nb_reader
from nbformat import NotebookNode
from sphinx.application import Sphinx

from ksvdbook.publishing.fingerprint import fingerprint


class Chapter(NamedTuple):
    """`notebook` is `text`, parsed. It is stored between builds, so copy it before a change."""

    text: str
    notebook: NotebookNode
    fingerprint: str


def connect(app: Sphinx) -> None:
    app.connect("env-get-outdated", _changed_chapters)


def chapters(env: Any) -> dict[str, Chapter]:
    return getattr(env, "chapters", {})


def _changed_chapters(app: Sphinx, env: Any, *_: object) -> list[str]:
    before = chapters(env)
    pages = {page: _read(env, page, before.get(page)) for page in sorted(env.found_docs)}
    env.chapters = {page: chapter for page, chapter in pages.items() if chapter}
    return [page for page, chapter in pages.items() if chapter != before.get(page)]


def _read(env: Any, page: str, before: Chapter | None) -> Chapter | None:
    path = env.doc2path(page)
    text = Path(path).read_text(env.config.source_encoding)
    if before and before.text == text:
        notebook = before.notebook
    elif reader := create_nb_reader(str(path), env.myst_config, env.mystnb_config, text):
        notebook = reader.read(text)
    else:
        return None
    code = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    return Chapter(text, notebook, fingerprint(code))
