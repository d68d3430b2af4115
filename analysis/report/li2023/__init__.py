"""The empirical claims of Li et al. (2023), in our words, each with its checks."""

from analysis.report.li2023 import comparison, prediction

CLAIMS = [*comparison.CLAIMS, *prediction.CLAIMS]
