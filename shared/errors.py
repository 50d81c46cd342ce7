"""The failures that a user can act on. Each message is one line that names its cause."""


class DataError(Exception):
    """An input, model or file cannot be used. Commands exit with status 1."""


class OptionError(Exception):
    """The options make no sense together or for this input. Commands exit with status 2."""
