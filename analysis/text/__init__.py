"""The words table -> predictors."""
