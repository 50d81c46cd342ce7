"""The record layer: every input format becomes batches of dicts, and every output is whole."""

from typing import Any

Record = dict[str, Any]
