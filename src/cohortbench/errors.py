"""Errors that the user can fix. They are shown as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

Place = tuple[str | int, ...]


class UserError(ValueError):
    """Something in the user's files or command is wrong; the message says what and how to fix it."""


class ConfigError(UserError):
    """A mistake at a place in the config, such as ("studies", "main", "selectors", 1)."""

    def __init__(self, message: str, place: Place = ()) -> None:
        super().__init__(message)
        self.place = place


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """A sentence that names the mistake and the nearest valid name."""
    names = list(valid)
    if not names:
        return f"Unknown {what} '{name}': there are none to choose from."
    folded = {each.casefold(): each for each in names}
    close = get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5)
    hint = f" Did you mean '{folded[close[0]]}'?" if close else ""
    listing = f" Choose from: {', '.join(names)}." if len(names) <= 30 else ""
    return f"Unknown {what} '{name}'.{hint}{listing}"
