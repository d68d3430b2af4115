"""Which of a study's notebooks run at the same time."""

import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from nbformat import NotebookNode

from analysis.building.kernel import Kernels, is_users
from analysis.cache import local_jobs
from analysis.progress import tell
from analysis.study import Study

# A page spends much of its time on one core. More pages would only take more memory, since their
# fits use every core.
PAGES_AT_ONCE = 2

Finished = tuple[str, NotebookNode, float]  # A page's name, its notebook, and the seconds it took.


def pages_at_once(study: Study, names: Sequence[str]) -> int:
    """The most of those pages that run at the same time."""
    widest_stage = max(map(len, _stages(study, names)))
    return min(PAGES_AT_ONCE, local_jobs(), widest_stage)


def run_pages(
    study: Study, names: Sequence[str], run: Callable[[str], NotebookNode], kernels: Kernels
) -> Generator[Finished, None, None]:
    """The pages as they finish. If one fails, or this is closed, the kernels are told to stop."""

    def timed_run(name: str) -> Finished:
        tell(f"{study.name}: {name} ({names.index(name) + 1} of {len(names)})")
        started = time.monotonic()
        return name, run(name), time.monotonic() - started

    threads = ThreadPoolExecutor(pages_at_once(study, names))
    try:
        for stage in _stages(study, names):
            for page in as_completed([threads.submit(timed_run, name) for name in stage]):
                yield page.result()
    except BaseException:
        kernels.stop()
        raise
    finally:
        threads.shutdown(cancel_futures=True)


def _stages(study: Study, names: Sequence[str]) -> list[list[str]]:
    """The pages in order, in groups that do not depend on each other."""
    stages: list[list[str]] = [[]]
    for name in names:
        if _may_need_earlier_pages(study.pages[name]):
            stages += [[name], []]
        else:
            stages[-1].append(name)
    return stages


def _may_need_earlier_pages(notebook: Path) -> bool:
    return is_users(notebook) or "tables_before" in notebook.read_text(encoding="utf-8")
