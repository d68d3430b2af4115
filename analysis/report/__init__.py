"""Make the tables, figures and sentences that notebooks show, and build them into reports."""
