"""Run the chapters: side by side, and again whenever code that they import has changed."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from copy import deepcopy
from pathlib import Path
from time import perf_counter
from typing import Any

from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from myst_nb.core.render import strip_ansi
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util import logging

from ksvdbook.notebook.settings import BUILD_VARIABLE
from ksvdbook.publishing.chapters import chapters
from ksvdlib._threads import ONE_THREAD, usable_cores

logger = logging.getLogger(__name__)


class ChapterFailed(SphinxError):
    category = "A chapter failed"


def connect(app: Sphinx) -> None:
    app.connect("env-before-read-docs", _run_chapters)
    app.connect("source-read", _read_as_run)


def _run_chapters(app: Sphinx, env: Any, docnames: list[str]) -> None:
    """Fill the caches that MyST-NB then reads. Left to itself it runs one chapter at a time."""
    if app.config.nb_execution_mode != "cache":
        return
    with ThreadPoolExecutor(usable_cores()) as pool:
        runs = [pool.submit(_run, app, name) for name in docnames if name in chapters(env)]
        try:
            for run in as_completed(runs):
                run.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _run(app: Sphinx, docname: str) -> None:
    folder, notebook = _cache_folder(app, docname), deepcopy(chapters(app.env)[docname].notebook)
    try:
        get_cache(folder).match_cache_notebook(notebook)
    except KeyError:
        shutil.rmtree(folder.parent)
    else:
        return
    path = Path(app.env.doc2path(docname))
    logger.info("running %s", docname)
    client = NotebookClient(
        notebook,
        timeout=app.config.nb_execution_timeout,
        store_widget_state=False,
        record_timing=False,
    )
    environment = os.environ | ONE_THREAD | {BUILD_VARIABLE: "1", "TQDM_DISABLE": "1"}
    start = perf_counter()
    try:
        client.execute(cwd=path.parent, env=environment, transport_encryption="auto")
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise ChapterFailed(f"{path}\n{strip_ansi(str(error))}") from error
    logger.info("ran %s in %.1f s", docname, perf_counter() - start)
    get_cache(folder).cache_notebook_bundle(
        CacheBundleIn(notebook, str(path)), check_validity=False
    )


def _read_as_run(app: Sphinx, docname: str, source: list[str]) -> None:
    """Hand MyST-NB the text that was run, even if it has been edited since, and its cache."""
    env: Any = app.env
    if docname in chapters(env):
        source[0] = chapters(env)[docname].text
        folder = str(_cache_folder(app, docname))
        env.mystnb_config = env.mystnb_config.copy(execution_cache_path=folder)


def _cache_folder(app: Sphinx, docname: str) -> Path:
    digest = chapters(app.env)[docname].fingerprint
    return Path(app.outdir).parent / ".jupyter_cache" / docname / digest
