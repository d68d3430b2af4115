"""Effects on single readings, by mixed models that generalise over readers and items.

plan.py         what is to be fitted and tested, from the factors or from a stated formula
centring.py     factors and covariates -> centred numeric columns
blocks.py       one bracket of random effects
structure.py    the random effects that a design calls for, and how they are simplified
hypotheses.py   contrasts and interactions, as weighted sums of the model's predictions
scales.py       log, raw and log odds, and the way back to milliseconds and probabilities
ratios.py       likelihood-ratio tests, where a condition has no events
single.py       one measure's model, and its tests
families.py     `reader_effects`: a model for each measure and region, with corrected p-values
averages.py     the observed means in each condition
"""

from analysis.stats.effects.averages import cell_means
from analysis.stats.effects.families import Effects, reader_effects

__all__ = ["Effects", "cell_means", "reader_effects"]
