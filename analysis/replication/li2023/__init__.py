"""The empirical claims of Li et al. (2023), in our words, each with its checks."""

from analysis.replication.li2023 import section4, section6

CLAIMS = [*section4.CLAIMS, *section6.CLAIMS]
