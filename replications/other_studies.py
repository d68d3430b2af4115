"""Show published results on other data, for comparison with a page's own results."""

from pathlib import Path

import pandas as pd

from analysis import Report


def show_other_studies(report: Report, topic: str) -> None:
    """Show a table of what other studies found on this topic."""
    results = pd.read_csv(Path(__file__).with_suffix(".csv"))
    table = results[results["topic"] == topic].drop(columns="topic")
    caption = "Results on other data, which ours cannot confirm or refute."
    report.table(table, f"context_{topic}", caption)
