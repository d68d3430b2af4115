"""Prepare an executed notebook for publication by removing local paths, timings and warnings."""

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
    """Return a clean notebook of the cells that ran, with parameters for running it again."""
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
    """Write the notebook to a subfolder of the report, and adjust its links to report files."""
    text = re.sub(
        r'href=\\"(?=tables/|figures/|\w+\.(txt|R))', r"\g<0>../", nbformat.writes(notebook)
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{text}\n", encoding="utf-8")


def about_output(output: NotebookNode) -> dict[str, Any]:
    """Return the metadata that `Report` attached to an output. Other outputs give an empty dict."""
    return dict(output.get("metadata", {}).get(METADATA_KEY, {}))


def _reference(study: Study) -> str:
    return study.name if study.is_bundled else study.path.name


def _results(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Return the outputs without errors and stderr, which were already shown in the terminal.

    Consecutive pieces of printed text are joined, because the kernel splits them unpredictably.
    """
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
    """Map each local folder that an output might mention to the placeholder that replaces it."""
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
                # Match only at the start of a word, so that base64 image data is never changed.
                value = re.sub(rf"(?<![\w+/]){re.escape(folder)}(?![\w-])", name, value)
    return value
