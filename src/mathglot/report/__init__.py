"""Results for people and other tools: console, page and exports."""
