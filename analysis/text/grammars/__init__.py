"""Probabilistic context-free grammars, and the surprisal of words under such a grammar.

`grammar` checks a set of rules and stores them as arrays. `induction` estimates rules from a
treebank. `chart` computes exact probabilities word by word, and `scoring` converts these
probabilities to surprisal. The particle filter and the noisy-channel model of Levy (2011) build on
these modules, and are in `replications.levy2011`.
"""
