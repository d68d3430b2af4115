"""Speed, agreement and error rates, measured beside peers."""
