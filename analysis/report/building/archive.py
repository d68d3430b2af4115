"""An executed notebook, made fit to publish: without this machine's paths, times and noise."""

import re
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from analysis.paths import bundled, cache_folder, downloads_folder, mirror_folder
from analysis.report.templating import METADATA_KEY
from analysis.study.study_file import Study


def for_publication(executed: NotebookNode, study: Study, out: Path, settings: str) -> NotebookNode:
    """The cells that ran, with the parameters that would run them again."""
    folders = _local_folders(study, out)
    cells = []
    for number, cell in enumerate(executed.cells):
        tags = cell.metadata.get("tags", [])
        cell.id = f"cell-{number}"
        cell.metadata = {
            key: cell.metadata[key] for key in ("tags", "alt") if cell.metadata.get(key)
        }
        if "injected-parameters" in tags:
            cell.source = f'study = "{_reference(study)}"\nout = ""\nsettings = "{settings}"'
        if cell.cell_type == "code":
            cell.outputs = _without_paths(_results(cell.outputs), folders)
        cells.append(cell)
        if any(about_output(output).get("kind") == "stop" for output in cell.get("outputs", [])):
            break
    metadata = {"kernelspec": executed.metadata["kernelspec"], "language_info": {"name": "python"}}
    return nbformat.from_dict(
        {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    )


def save_notebook(notebook: NotebookNode, path: Path) -> None:
    """Write it one folder below the files that it links to."""
    text = re.sub(
        r'href=\\"(?=tables/|figures/|\w+\.(txt|R))', r"\g<0>../", nbformat.writes(notebook)
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{text}\n", encoding="utf-8")


def about_output(output: NotebookNode) -> dict[str, Any]:
    """What `Report` says of an output; nothing for an ordinary one."""
    return dict(output.get("metadata", {}).get(METADATA_KEY, {}))


def _reference(study: Study) -> str:
    return study.name if study.is_bundled else study.path.name


def _results(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Progress and warnings went to the terminal. Prints arrive in pieces, by chance."""
    results: list[NotebookNode] = []
    for output in outputs:
        if output.output_type == "error" or output.get("name") == "stderr":
            continue
        if results and output.output_type == results[-1].output_type == "stream":
            results[-1].text += output.text
        else:
            results.append(output)
    return results


def _local_folders(study: Study, out: Path) -> dict[str, str]:
    """Each folder of this machine that an output might name, and what to call it instead."""
    names = {
        Path.home(): "~",
        Path(sys.prefix): "[python]",
        bundled(): "[gaze-analysis]",
        cache_folder(): "[cache]",
        downloads_folder(): "[data]",
        mirror_folder(): "[data]",
        **{path.resolve().parent: "[notebooks]" for path in study.pages.values()},
        study.folder: ".",
        out.resolve(): "[report]",
    }
    longest_first = sorted(names, key=lambda folder: -len(folder.parts))
    return {str(folder): names[folder] for folder in longest_first if len(folder.parts) > 1}


def _without_paths(value: Any, folders: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_without_paths(item, folders) for item in value]
    if isinstance(value, dict):
        return {key: _without_paths(item, folders) for key, item in value.items()}
    if isinstance(value, str):
        for folder, name in folders.items():
            if folder in value:
                # A path starts a word, which it never does inside an image's base 64.
                value = re.sub(rf"(?<![\w+/]){re.escape(folder)}(?![\w-])", name, value)
    return value
