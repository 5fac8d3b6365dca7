"""Listing, showing, exporting and auditing benchmarks."""
