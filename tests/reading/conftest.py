from dataclasses import replace
from pathlib import Path

import pytest

from analysis.core.log import Log
from analysis.reading.loader import load
from analysis.reading.naming import Wanted
from analysis.study.sections import Data


@pytest.fixture
def log():
    return Log()


@pytest.fixture
def read(tmp_path, log):
    """Save each text or bytes as a file, and read them. `areas` is the content of another."""

    def save(name, content):
        if isinstance(content, Path):
            return content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def run(*contents, areas=None, **settings):
        files = [save(f"data{n or ''}.csv", content) for n, content in enumerate(contents)]
        data = Data(files=files, areas=[save("areas.csv", areas)] if areas else [], **settings)
        recording = load(data.located(tmp_path), Wanted(others="experimenter's"), log)
        return replace(recording, table=recording.all_columns.reset_index(drop=True))

    return run
