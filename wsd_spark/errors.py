"""The expected failures. Each message names the cause and the remedy."""


class WsdError(Exception):
    """The run failed."""

    exit_code = 1


class InputError(WsdError, ValueError):
    """A file, a path or an argument cannot be used."""

    exit_code = 2


class SettingsError(InputError):
    """A setting is unknown or out of range."""


class ModelError(InputError):
    """A model folder is missing, damaged or of a newer format."""


class DamagedModelError(ModelError):
    """A model's files are not as they were written."""


class UnknownWordError(InputError, KeyError):
    """The model has no such word or sense."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it


def line_error(uri: str, line: int, message: str) -> InputError:
    return InputError(f"{uri}, line {line}: {message}")
