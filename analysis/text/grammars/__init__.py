"""Probabilistic context-free grammars, and the three models of reading in Levy (2011).

`grammar` turns NLTK's rules into arrays, `induction` makes rules from trees, and `chart` gives
exact probabilities word by word. On these stand `scoring` (surprisal), `particles` (a parser that
keeps few analyses) and `noise` (a reader who is unsure of what the words were).
"""
