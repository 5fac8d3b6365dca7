"""`Record` and the run folder."""
