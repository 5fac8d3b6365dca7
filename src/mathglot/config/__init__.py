"""The settings of an evaluation."""

from mathglot.config.task import TaskConfig

__all__ = ["TaskConfig"]
