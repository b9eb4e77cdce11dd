"""The book's pages, from its table of contents."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "_build" / "html"
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))


def source(page: str) -> str:
    return (ROOT / f"{page}.md").read_text("utf-8")


CHAPTERS = [page for page in PAGES if "{code-cell}" in source(page)]
