"""Write the sentences and tables that compare our model with the paper's model."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.report.findings.accuracy import (
    TARGET,
    by_target,
    change_in_error,
)
from analysis.report.labels import (
    count_label,
    display_name,
)


def our_model(unseen: pd.DataFrame, conditions: Sequence[str], has_layout: bool) -> list[str]:
    """Describe how much each variant of our model improves on the paper's CatBoost model."""
    gains = unseen.groupby(["split", "model"])["percent_gain"].agg(change_in_error)
    on_sentences = gains["sentences"]
    on_passages = gains["passages"]
    ours = unseen[(unseen["model"] == "ours") & (unseen["split"] == "sentences")]
    clearly_better = count_label((ours["gain_low"] > 0).sum())
    known = [f"the {display_name(name)}" for name in conditions]

    from_text = (
        "Compared with the reference CatBoost, our model's error from the text alone is "
        f"{on_sentences['text only']} on unseen sentences, and {on_passages['text only']} on "
        "unseen passages."
    )
    if known:
        from_text += f" The reference also knows {listed(known)}, which this version does not."
    known.append("the place in the text")
    if has_layout:
        known.append("the eye movements on the neighbouring sentences")
    from_everything = (
        f"When our model also knows {listed(known)}, its error is {on_sentences['ours']} on unseen "
        f"sentences, and {on_passages['ours']} on unseen passages. On sentences it is clearly "
        f"better for {clearly_better} of {len(ours)} targets."
    )
    if has_layout:
        from_everything += (
            f" Without those eye movements, which a new text does not have, its error is "
            f"{on_sentences['text, task and place']} on unseen sentences."
        )
    from_roots = (
        "When the reference is fitted to square roots, as our model is, its own error is "
        f"{on_sentences['loss only']}."
    )
    return [from_text, from_everything, from_roots]


def beside_ceiling(unseen: pd.DataFrame, ceilings: pd.DataFrame) -> pd.DataFrame:
    """Return the R² of the three main models and the noise `ceiling`, by split and target."""
    shown = unseen[unseen["model"].isin(["paper", "text only", "ours"])]
    r2 = shown.pivot_table("r2", index=["split", *TARGET], columns="model", sort=False)
    return r2.reset_index().merge(by_target(ceilings))


def beside_published(best: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """Return each model's MAE on folds of random rows, with the published MAE for each target.

    The published values are those of the paper's best model without and with embeddings.
    """
    on_rows = best[best["split"] == "rows"]
    ours = on_rows.pivot_table("mae", index=TARGET, columns="model", sort=False)
    printed = printed.astype({"mae": float})
    published = printed.pivot_table("mae", index=TARGET, columns="with_embedding")
    published = published.rename(columns={False: "published", True: "published_with_embeddings"})
    return ours.join(published).reset_index()


def against_published(beside: pd.DataFrame) -> str:
    """Describe how often our model has the lower error in the table of `beside_published`."""
    beats_reference = (beside["ours"] < beside["paper"]).sum()
    beats_published = (beside["ours"] < beside["published_with_embeddings"]).sum()
    return (
        "With random words held out, and no embeddings, our model beats the refitted reference on "
        f"{beats_reference} of {len(beside)} targets, and the published best with embeddings on "
        f"{beats_published}. Ours may use gaze on nearby text, and the published values come from "
        "other files."
    )
