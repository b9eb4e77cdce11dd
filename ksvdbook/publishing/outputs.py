"""Turn the outputs of `check` and `explore` into parts of a page.

The site and the PDF are written from the same stored pages. So each part is the site's HTML, and
carries as attributes what `pdf.py` needs to set it in print.
"""

import json
import shutil
from base64 import b64decode
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx.application import Sphinx

from ksvdbook.notebook.controls import Control
from ksvdbook.notebook.frames import FRAMES_MIME, Frame
from ksvdbook.notebook.outcome import CHECK_MIME, Outcome
from ksvdbook.publishing.rebuilding import remove_others

FRAMES_FOLDER = "_frames"


def connect(app: Sphinx) -> None:
    app.connect("build-finished", _publish_frames)


class OutputRenderer:
    """A MyST-NB plug-in, found through its entry point."""

    mime_priority_overrides = (("*", CHECK_MIME, 1), ("*", FRAMES_MIME, 1))

    @staticmethod
    def handle_mime(
        renderer: NbElementRenderer, data: MimeData, inline: bool
    ) -> list[nodes.Element] | None:
        content: Any = data.content
        if data.mime_type == CHECK_MIME:
            return [_check_node(renderer.renderer.sphinx_env, Outcome(**content))]
        if data.mime_type == FRAMES_MIME:
            controls = [Control(**control) for control in content["controls"]]
            frames = [Frame(**frame) for frame in content["frames"]]
            return [_figure_node(renderer, controls, frames)]
        return None


def _check_node(env: Any, outcome: Outcome) -> nodes.Element:
    checks = env.metadata[env.docname].setdefault("checks", {})
    anchor = f"check-{len(checks) + 1}"
    checks[anchor] = outcome
    line = nodes.raw("", outcome.html(), format="html")
    return nodes.container("", line, ids=[anchor], outcome=outcome)


def _figure_node(
    renderer: NbElementRenderer, controls: list[Control], frames: list[Frame]
) -> nodes.Element:
    env: Any = renderer.renderer.sphinx_env
    names = []
    for frame in frames:
        picture = b64decode(frame.webp)
        names.append(f"{sha256(picture).hexdigest()[:16]}.webp")
        renderer.write_file([FRAMES_FOLDER, names[-1]], picture, exists_ok=True)
    env.metadata[env.docname].setdefault("frames", []).extend(names)
    shape = [len(control.labels) for control in controls]
    start = [control.default for control in controls]
    default = int(np.ravel_multi_index(start, shape)) if controls else 0
    html = _figure_html(env, controls, frames, names, default)
    return nodes.raw("", html, format="html", frame=names[default], settings=_settings(controls))


def _settings(controls: list[Control]) -> str:
    return "; ".join(f"{c.description}: {c.labels[c.default]}" for c in controls)


def _figure_html(
    env: Any, controls: list[Control], frames: list[Frame], names: list[str], default: int
) -> str:
    folder = "../" * env.docname.count("/") + FRAMES_FOLDER
    if not controls:
        return f'<figure class="picture">{frames[0].html(f"{folder}/{names[0]}")}</figure>'

    alts = list(dict.fromkeys(frame.alt for frame in frames))
    table = {
        "labels": [control.labels for control in controls],
        "alts": alts,
        "frames": [[name, alts.index(f.alt)] for name, f in zip(names, frames, strict=True)],
    }
    figure_id = f"explore-{env.new_serialno('explore') + 1}"
    inputs = "".join(_input_html(f"{figure_id}-{n}", c) for n, c in enumerate(controls))
    return (
        f'<figure class="picture explore" id="{figure_id}" '
        f'data-table="{escape(json.dumps(table, ensure_ascii=False))}">'
        f'<div class="explore-controls" hidden>{inputs}</div>'
        f"{frames[default].html(f'{folder}/{names[default]}')}"
        f"<figcaption>{escape(_settings(controls))}</figcaption></figure>"
    )


def _input_html(input_id: str, control: Control) -> str:
    label = f'<label for="{input_id}">{escape(control.description)}</label>'
    if control.kind == "range":
        return (
            f'{label}<input type="range" id="{input_id}" min="0" max="{len(control.labels) - 1}" '
            f'value="{control.default}"><output for="{input_id}" aria-hidden="true"></output>'
        )
    if control.kind == "checkbox":
        return f'{label}<input type="checkbox" id="{input_id}"{" checked" * control.default}>'
    options = "".join(
        f'<option value="{n}"{" selected" * (n == control.default)}>{escape(text)}</option>'
        for n, text in enumerate(control.labels)
    )
    return f'{label}<select id="{input_id}">{options}</select>'


def frame_store(env: Any) -> Path:
    """Return the folder that holds every frame of every page."""
    return Path(env.mystnb_config.output_folder) / FRAMES_FOLDER


def _publish_frames(app: Sphinx, error: Exception | None) -> None:
    """Leave exactly the frames that some page uses, in the site and in the store behind it."""
    if error or app.builder.format != "html":
        return
    env: Any = app.env
    used = {name for page in env.metadata.values() for name in page.get("frames", ())}
    store = frame_store(env)
    published = Path(app.outdir) / FRAMES_FOLDER
    published.mkdir(exist_ok=True)
    for folder in (store, published):
        remove_others(folder, used)
    for name in used - {path.name for path in published.iterdir()}:
        shutil.copyfile(store / name, published / name)
