"""Statistics, as pure functions over attempts. docs/statistics.md has the formulas."""
