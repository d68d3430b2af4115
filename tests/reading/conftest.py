from pathlib import Path

import pytest

from analysis.reading.cleaning import read_experiment
from analysis.settings import Data


@pytest.fixture
def read(tmp_path):
    """Save each text or bytes as a file, and read them as an experiment. `areas` is the content of another."""

    def save(name, content):
        if not isinstance(content, Path):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(content) if isinstance(content, Path) else name

    def run(*contents, areas=None, **settings):
        files = [
            save(f"data{number or ''}.csv", content) for number, content in enumerate(contents)
        ]
        data = Data(files=files, areas=[save("areas.csv", areas)] if areas else [], **settings)
        return read_experiment(data, tmp_path, keep_all=True)

    return run
