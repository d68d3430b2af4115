"""What stands at the top of a table's column."""

from analysis.labels import capitalised, display_name, measure_label
from analysis.schema import FEATURES, MEASURES

HEADINGS = FEATURES | {
    "n": "n",
    "p": "p",
    "t": "t",
    "f": "F",
    "chi2": "χ²",
    "df": "df",
    "df1": "df1",
    "df2": "df2",
    "sd": "SD",
    "se": "SE",
    "low": "95% low",
    "high": "95% high",
    "p_adjusted": "Corrected p",
    "corrected_over": "Tests in the correction",
    "percent": "Change (%)",
    "percent_beyond": "Beyond three SDs (%)",
    "skip_rate": "Skipped (share)",
    "accuracy": "Accuracy (share)",
    **{f"{name}_zero": f"{capitalised(measure_label(name))} = 0 (share)" for name in MEASURES},
    "tfd_too_small": "TFD < FFD + SFD (rows)",
    "percent_length_1": "Length 1 (%)",
    "with_pos": "With POS",
    "hedges_g": "Hedges' g",
    "specifications": "Models",
    "estimate_untrimmed": "Estimate, untrimmed",
    "p_untrimmed": "p, untrimmed",
    "estimate_no_marks": "Estimate away from punctuation",
    "f_no_marks": "F away from punctuation",
    "p_no_marks": "p away from punctuation",
    "p_change": "p that it changes",
    "split": "Held out",
    "mae": "MAE",
    "mse": "MSE",
    "r2": "R²",
    "best_r2": "Best R²",
    "percent_gain": "Fall in MAE (%)",
    "gain_low": "95% low",
    "gain_high": "95% high",
    "rho": "Rank correlation",
    "delta_loglik": "Gain in log-likelihood (per word)",
    "power": "Power (share)",
    "cv": "SD over mean",
    "by_position": "Due to position (share)",
    "by_pos": "Due to POS (share)",
    "qwk": "QWK",
    "rmse": "RMSE",
    "change_in_qwk": "Change in QWK",
    "change_in_rmse": "Change in RMSE",
    "ac2": "AC2",
}
# The columns that are in whatever unit their table is.
QUANTITIES = {
    *("mean", "sd", "se", "low", "high", "lowest", "median", "highest", "reference_mean"),
    *("estimate", "estimate_untrimmed", "estimate_no_marks", "difference", "change", "shift"),
    *("mae", "gain", "gain_low", "gain_high", "increase", "slope", "rate"),
}


def heading(column: str, unit: str = "") -> str:
    """The column's name in words. A quantity gets the `unit`.

    >>> heading("low", "ms"), heading("n", "ms"), heading("go_past")
    ('95% low (ms)', 'n', 'Go-past time')
    """
    if display_name(column) != column and column != "pos":
        return capitalised(display_name(column))
    name = measure_label(column) if column in MEASURES else column.replace("_", " ")
    name = HEADINGS.get(column) or capitalised(name)
    if column == "mse" and unit:
        return f"{name} ({unit}²)"
    return f"{name} ({unit})" if unit and column in QUANTITIES else name
