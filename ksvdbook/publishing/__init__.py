"""The Sphinx extension that turns the chapters into the site, and the ``ksvdbook`` command."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sphinx.application import Sphinx

PARTS = (
    "api",
    "chapters",
    "course.downloads",
    "downloads",
    "execution",
    "markup",
    "outputs",
    "pdf",
    "previews",
    "rebuilding",
    "repository",
    "theme",
    "verification",
)


def setup(app: "Sphinx") -> dict[str, Any]:
    # Imported here, because the command lives in this package and needs no Sphinx.
    from ksvdbook.publishing.fingerprint import fingerprint

    # Pages are trees of many small objects, which the default threshold has searched too often.
    gc.set_threshold(50_000)
    modules = [f"{__name__}.{part}" for part in PARTS]
    for module in modules:
        import_module(module).connect(app)
    # Sphinx stores pages as this code left them, and reads them anew when the version changes.
    version = int(fingerprint(f"import {module}" for module in modules), 16)
    return {"env_version": version, "parallel_read_safe": False, "parallel_write_safe": True}
