from pathlib import Path

import pytest

from analysis.log import Log
from analysis.reading.gathering import Wanted, read_recordings
from analysis.settings import Data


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
        return name

    def run(*contents, areas=None, **settings):
        files = [save(f"data{n or ''}.csv", content) for n, content in enumerate(contents)]
        data = Data(files=files, areas=[save("areas.csv", areas)] if areas else [], **settings)
        return read_recordings(data, tmp_path, log, Wanted(others="experimenter's"))

    return run
