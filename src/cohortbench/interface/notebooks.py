"""How a run and a study look in Jupyter. Everything that is put into the HTML is escaped."""

import sys
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from cohortbench.workflow.screens import Progress, Screen, local_screen

# Or a column's name between two dollar signs would be set as a formula.
_AS_TEXT = 'class="tex2jax_ignore mathjax_ignore"'


class Notebook(Screen):
    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None

    def say(self, text: str) -> None:
        print(text, flush=True)

    def show(self, progress: Progress) -> None:
        self._display(
            {
                "text/html": f'<progress value="{progress.share:.3f}"></progress> {escape(progress.words)}',
                "text/plain": progress.words,
            }
        )

    def clear(self) -> None:
        if self._bar:
            self._display({"text/plain": ""})

    def _display(self, bundle: dict[str, str]) -> None:
        if self._bar:
            self._bar.update(bundle, raw=True)
        else:
            self._bar = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)


def screen_here() -> Screen:
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    return Notebook() if hasattr(shell, "kernel") else local_screen()


def verdict_html(study: str, summary: Mapping[str, Any], footer: str) -> str:
    parts = [f"<h3>{escape(study)}</h3>"]
    for dataset, entry in summary.items():
        headline, *cautions = entry["headline"] or [""]
        parts += [
            f"<p><strong>{escape(dataset)}</strong>: {entry['rows']:,} rows, "
            f"{entry['events']:,} with the event</p>",
            f"<p><strong>{escape(headline)}</strong></p>" * bool(headline),
            _list(cautions),
            f"<details><summary>The search</summary>{_list(entry['verdict'])}</details>"
            * bool(entry["verdict"]),
        ]
    return f"<div {_AS_TEXT}>{''.join(parts)}<p>{escape(footer)}</p></div>"


def _list(sentences: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(each)}</li>" for each in sentences)
    return items and f"<ul>{items}</ul>"
