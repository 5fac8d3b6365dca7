"""Making records: by asking a model, or from replies that already exist."""
