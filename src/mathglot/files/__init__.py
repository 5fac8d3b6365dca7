"""Reading users' tables and the hub."""
