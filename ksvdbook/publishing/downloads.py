"""What the site offers to take away: each chapter as a notebook, and the whole book as a PDF."""

import re
import shutil
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from ksvdbook.publishing.chapters import chapters
from ksvdbook.publishing.fingerprint import PACKAGE_ROOT, PACKAGES

PAGE_LINK = re.compile(r"\]\(([\w-]+)\.md(?=[#)])")


def connect(app: Sphinx) -> None:
    app.connect("env-updated", _publish_pdf)
    app.connect("html-page-context", _offer_notebook)
    # After the theme has made its buttons.
    app.connect("html-page-context", _offer_pdf, priority=600)
    app.connect("build-finished", _write_notebooks)


def _offer_notebook(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    if page in chapters(app.env):
        context["ipynb_source"] = f"{page}.ipynb"


def _write_notebooks(app: Sphinx, error: Exception | None) -> None:
    """Write them without outputs, because the build's outputs hold every frame of every widget."""
    if error or app.builder.format != "html":
        return
    site = app.config.html_baseurl.rstrip("/")
    for page, chapter in chapters(app.env).items():
        notebook = deepcopy(chapter.notebook)
        notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"
            if site and cell.cell_type == "markdown":
                folder = f"{site}/{Path(page).parent.as_posix()}"
                cell.source = PAGE_LINK.sub(rf"]({folder}/\1.html", cell.source)
        nbformat.write(notebook, Path(app.outdir) / "_sources" / f"{page}.ipynb")


def _publish_pdf(app: Sphinx, env: Any) -> None:
    """Copy the PDF into the site, unless a page or a module has changed since it was made."""
    if app.builder.format != "html":
        return
    published = _published_pdf(app)
    made = published.parent.with_name("latex") / published.name
    sources = [Path(env.doc2path(page)) for page in env.found_docs]
    sources += [path for package in PACKAGES for path in (PACKAGE_ROOT / package).rglob("*.py")]
    published.unlink(missing_ok=True)
    if made.exists() and made.stat().st_mtime >= max(path.stat().st_mtime for path in sources):
        shutil.copyfile(made, published)


def _offer_pdf(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    if (pdf := _published_pdf(app)).exists():
        button = {"type": "link", "url": context["pathto"](pdf.name, 1), "icon": "fas fa-book"}
        button |= {"text": "", "tooltip": "The whole book as a PDF", "label": "book-pdf-button"}
        context["header_buttons"].insert(0, button)


def _published_pdf(app: Sphinx) -> Path:
    _, tex_file, *_ = app.config.latex_documents[0]
    return Path(app.outdir, tex_file).with_suffix(".pdf")
