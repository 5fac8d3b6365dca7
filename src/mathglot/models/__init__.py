"""Models behind an endpoint or in this process."""
