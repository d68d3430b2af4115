"""Write sentences that describe result tables. Every number and verdict in them is computed."""
