"""Make a rebuild give the site that a cold build would. Sphinx only ever adds to a site."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from ksvdbook.publishing.chapters import chapters


def connect(app: Sphinx) -> None:
    app.connect("env-updated", _write_every_page)
    app.connect("build-finished", _remove_leftovers)


def _write_every_page(app: Sphinx, env: Any) -> list[str]:
    """A page shows other pages' titles and checks, and its links can lose their targets."""
    # Sphinx would start from the old search index, and keep the words that have been deleted.
    Path(app.outdir, "searchindex.js").unlink(missing_ok=True)
    return sorted(env.found_docs)


def _remove_leftovers(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    env, site = app.env, Path(app.outdir)
    builder: Any = app.builder
    suffix = app.config.html_sourcelink_suffix
    sources = [f"{env.doc2path(page, base=False)}{suffix}" for page in env.found_docs]
    sources += [f"{page}.ipynb" for page in chapters(env)]
    for source in remove_others(site / "_sources", sources):
        page = Path(str(source).removesuffix(suffix)).with_suffix("").as_posix()
        if page not in env.found_docs:
            Path(builder.get_outfilename(page)).unlink(missing_ok=True)
    remove_others(site / "_downloads", [name for _, name in env.dlfiles.values()])
    remove_others(site / "_images", builder.images.values())


def remove_others(folder: Path, wanted: Iterable[str]) -> set[Path]:
    """Remove the files in `folder` that are not `wanted`, and return their paths within it."""
    files = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
    others = files - set(map(Path, wanted))
    for path in others:
        (folder / path).unlink()
    return others
