"""What all commands share at the edge. Only this package prints or exits."""

from .command import Group, command
from .job import Job
from .streams import filter_options, model_output_options, report_options

__all__ = ["Group", "Job", "command", "filter_options", "model_output_options", "report_options"]
