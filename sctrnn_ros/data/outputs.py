"""The names of sctrnn_ros.outputs, for the modules that still import them from here."""

from sctrnn_ros.outputs import *  # noqa: F403
