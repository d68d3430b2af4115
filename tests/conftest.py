import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import settings

import analysis
from analysis.core.errors import DataUnavailable
from analysis.paths import bundled, mirror_folder
from analysis.report.refit import ROWS_FILE
from analysis.sources import fetch, fetch_folder, source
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


# Building is slow, so tests share these reports, and change only copies of them. Each fixture gives
# its study's folder. A test that uses one has the `xdist_group` of that fixture's name, or a second
# worker would build it again.


@pytest.fixture(scope="session")
def paper_report(mcfix, tmp_path_factory):
    """The pages of the paper that need no slow fit."""
    pages = ["00_paper", "01_data", "02_comparison", "09_ledger"]
    study = analysis.load_study("mcfix").model_copy(update={"notebooks": pages})
    return analysis.build(study, tmp_path_factory.mktemp("paper")).parent


@pytest.fixture(scope="session")
def small_settings():
    """The keys that make the example study quick."""
    return {
        "measures": ["tfd"],
        "covariates": ["pos", "length"],
        "prediction": {"regressors": ["lr", "gbdt"], "folds": 2},
        "power": {"readers": [5], "repeats": 10, "words": 10},
    }


@pytest.fixture(scope="session")
def small_report(small_settings, tmp_path_factory, write_study, command):
    """A simulated study, built by the command beside a user's own analysis.py and kernel."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "analysis.py").write_text("raise SystemExit('shadowed')")
    (folder / "kernels" / "python3").mkdir(parents=True)
    (folder / "kernels" / "python3" / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "language": "python"})
    )
    of_words = [
        "01_data",
        "02_comparison",
        "03_prediction",
        "04_ablation",
        "05_robustness",
        "06_unseen",
    ]
    of_readers = ["10_quality", "11_effects", "12_methods"]
    write_study(folder / "small.yaml", **small_settings, notebooks=of_words + of_readers)
    result = command(
        "run", "small.yaml", cwd=folder, env=os.environ | {"JUPYTER_PATH": str(folder)}
    )
    assert result.returncode == 0, result.stderr
    assert "Warning" not in result.stderr
    return folder / "reports" / "small"


@pytest.fixture(scope="session")
def companion_report(tmp_path_factory, write_study):
    """Our model and the companion pages, on a few simulated readers."""
    folder = tmp_path_factory.mktemp("companions")
    languages = {"Mandarin": "cmn", "Cantonese": "yue"}
    study = write_study(
        folder / "companions.yaml",
        data={"corpus": "simulation", "readers": 4, "languages": languages},
        measures=["ffd"],
        prediction={"folds": 2},
        notebooks=["08_model", "20_surprisal_power", "21_surprisal_shape", "22_ratings"],
    )
    return analysis.build(study, folder / "reports").parent


@pytest.fixture(scope="session")
def grammar_report(lacking, tmp_path_factory):
    """The study of Levy (2011), with one measure of reading."""
    try:
        fetch_folder("gum")
        fetch_folder("ucl")
    except DataUnavailable as reason:
        lacking(str(reason))
    study = analysis.load_study("expectations").model_copy(update={"measures": ["gaze"]})
    return analysis.build(study, tmp_path_factory.mktemp("grammar")).parent


@pytest.fixture(
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(name))
        for name in ("paper_report", "small_report", "companion_report", "grammar_report")
    ]
)
def each_report(request):
    """Run a test on each of those reports, in the worker that has built it."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def unpublishable(tmp_path_factory):
    """The files of a study's folder that name a local path or hold participants' rows."""
    folders = [
        "/home",
        "/root",
        "/tmp",
        "/work",
        "/Users",
        bundled(),
        tmp_path_factory.getbasetemp(),
    ]
    any_folder = "|".join(re.escape(f"{folder}/") for folder in folders)
    local = re.compile(rf"(?<![\w+/.])(file://)?({any_folder})")  # Not in a link or in base 64.

    def is_unpublishable(path):
        if path.suffix in (".png", ".pdf", ".woff", ".docx"):
            return False
        return path.name == ROWS_FILE or local.search(path.read_text(encoding="utf-8"))

    def check(folder):
        files = [path for path in folder.rglob("*") if path.is_file()]
        assert folder / "index.html" in files
        return list(filter(is_unpublishable, files))

    return check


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
