"""A report is rows of a label and a value, set as plain text or as an HTML table."""

from abc import ABC, abstractmethod
from html import escape
from textwrap import fill

Row = tuple[str, str]


class Report(ABC):
    @abstractmethod
    def _rows(self) -> list[Row]: ...

    def __repr__(self) -> str:
        rows = self._rows()
        indent = 2 + max(len(label) for label, _ in rows)
        return "\n".join(
            fill(value, 80, initial_indent=label.ljust(indent), subsequent_indent=" " * indent)
            for label, value in rows
        )

    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        body = "".join(
            f'<tr><th scope="row" {left}>{escape(label)}</th><td {left}>{escape(value)}</td></tr>'
            for label, value in self._rows()
        )
        return f'<table class="ksvdlib-report"><tbody>{body}</tbody></table>'
