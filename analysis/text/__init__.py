"""Words -> predictors: lexical, syntactic, and from language models."""
