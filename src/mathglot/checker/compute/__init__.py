"""From a tree to its value, within limits: exact where it can be, else at ample precision."""
