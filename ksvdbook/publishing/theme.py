"""Repairs to the pages that Jupyter Book's theme writes."""

from typing import Any

from sphinx.application import Sphinx


def connect(app: Sphinx) -> None:
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _list_citations)


def _drop_thebe(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    """Thebe is off, but its scripts are still included twice and throw on every page."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body', '')}".lower()
        ]


def _list_citations(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    """Docutils puts citations in an ARIA list with a role that a list may not contain."""
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')
