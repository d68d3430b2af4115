import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import settings

from analysis.core.errors import DataUnavailable
from analysis.paths import bundled, mirror_folder
from analysis.sources import fetch, source
from analysis.study.experiment import Experiment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAZE_ANALYSIS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GAZE_ANALYSIS_JOBS", "1")
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def lacking():
    """Skip for want of something, except in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def public_file(lacking):
    def find(name):
        if name.startswith("dataviewer_regions"):  # Recoded copies, which cannot be downloaded.
            path = mirror_folder() / name
            return path if path.exists() else pytest.skip(f"No mirror has {name}.")
        try:
            return fetch(source(name))
        except DataUnavailable as reason:
            return lacking(str(reason))

    return find


@pytest.fixture(scope="session")
def mcfix(lacking):
    try:
        return Experiment("mcfix").words
    except DataUnavailable as reason:
        return lacking(str(reason))


@pytest.fixture(scope="session")
def example():
    return Experiment("example").words


@pytest.fixture(scope="session")
def reference():
    """A table that R wrote. The scripts lie beside them."""
    return lambda name: pd.read_csv(Path(__file__).parent / "reference" / f"{name}.csv")


@pytest.fixture(scope="session")
def cases():
    """The folder of small made-up experiments."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def case(cases):
    """One of those, as a frame."""
    return lambda name: pd.read_csv(next((cases / name).glob("*.csv")))


@pytest.fixture(scope="session")
def write_study():
    """The example study with some keys replaced."""

    def write(path, **changes):
        study = yaml.safe_load(bundled("data", "studies", "example.yaml").read_bytes()) | changes
        path.write_text(yaml.safe_dump(study, sort_keys=False), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def command():
    """Run the command in a process of its own."""

    def run(*arguments, **options):
        line = [Path(sys.executable).with_name("gaze-analysis"), *arguments]
        return subprocess.run(line, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def browser(lacking):
    """Opens Chromium for the length of a `with`. Its event loop would be in a notebook's way."""
    from playwright.sync_api import sync_playwright

    chromium = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or lacking("Chromium is not on PATH.")
    )

    @contextmanager
    def launch():
        with sync_playwright() as playwright:
            yield playwright.chromium.launch(executable_path=chromium)

    return launch


@pytest.fixture(scope="session")
def page_faults(browser):
    """Open each page of a folder on a phone's screen and a laptop's, and list what is wrong."""
    measuring = (Path(__file__).parent / "page_faults.js").read_text(encoding="utf-8")

    def check(folder):
        faults, anchors, links = [], set(), set()
        with browser() as chromium:
            page = chromium.new_page()
            page.on(
                "request",
                lambda r: (
                    r.url.startswith(("file:", "data:")) or faults.append(f"external: {r.url}")
                ),
            )
            page.on("requestfailed", lambda r: faults.append(f"failed: {r.url}"))
            page.on("pageerror", lambda error: faults.append(f"script: {error}"))
            for path in sorted(folder.resolve().rglob("*.html")):
                page.goto(path.as_uri())
                anchors |= {
                    f"{path.as_uri()}#{name}" for name in page.evaluate(ALL % ("[id]", "e.id"))
                }
                links |= set(page.evaluate(ALL % ("a", "e.href")))
                for width in (390, 1280):
                    page.set_viewport_size({"width": width, "height": 800})
                    where = f"{path.parent.name}/{path.name} at {width}"
                    faults += [f"{where}: {fault}" for fault in page.evaluate(measuring)]
        files = {path.as_uri() for path in folder.resolve().rglob("*")}
        assert links
        return faults + [f"broken link: {link}" for link in links - files - anchors]

    return check


ALL = "[...document.querySelectorAll('%s')].map(e => %s)"
