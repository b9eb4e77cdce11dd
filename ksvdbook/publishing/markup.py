"""Give plain Markdown the powers of Sphinx roles, which JupyterLab would show as raw text."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

logger = logging.getLogger(__name__)

INDEX_COMMENT = "index:"


def connect(app: Sphinx) -> None:
    # Before Sphinx's own collectors, so that they see the new nodes.
    app.connect("doctree-read", _fold_solution_cells, priority=100)
    app.connect("doctree-read", _add_index_entries, priority=100)
    app.connect("doctree-read", _collect_index, priority=110)
    app.connect("doctree-read", _expose_anchors, priority=110)


def _fold_solution_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Move each cell tagged "solution" into the folded solution above it."""
    for cell in list(doctree.findall(nodes.container)):
        if "tag_solution" in cell["classes"]:
            above = cell.previous_sibling()
            if isinstance(above, nodes.admonition) and "solution" in above["classes"]:
                cell.parent.remove(cell)
                above.append(cell)
            else:
                logger.warning("a solution cell must follow its solution", location=cell)


def _add_index_entries(app: Sphinx, doctree: nodes.document) -> None:
    """Index the terms in comments such as ``% index: coherence, frame; tight``."""
    for comment in list(doctree.findall(nodes.comment)):
        text = comment.astext().strip()
        if text.startswith(INDEX_COMMENT):
            anchor = f"term-{app.env.new_serialno('term')}"
            terms = text.removeprefix(INDEX_COMMENT).split(",")
            entries = [("single", term.strip(), anchor, "", None) for term in terms]
            comment.replace_self([addnodes.index(entries=entries), nodes.target(ids=[anchor])])


def _collect_index(app: Sphinx, doctree: nodes.document) -> None:
    """Gather the index again: Sphinx did so before any "doctree-read" handler added to it."""
    index = app.env.get_domain("index")
    index.clear_doc(app.env.docname)
    index.process_doc(app.env, app.env.docname, doctree)


def _expose_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """Let ``[text](page.md#anchor)`` reach any anchor. MyST allows only headings there."""
    slugs = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    for anchor, node in doctree.ids.items():
        title = node.next_node(nodes.title)
        slugs.setdefault(anchor, (node.line, anchor, title.astext() if title else anchor))
