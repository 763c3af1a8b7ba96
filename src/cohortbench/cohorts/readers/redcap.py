"""What REDCap adds to an export, raw or with labels."""

import re

from cohortbench.cohorts.values import Values, folded

FORM_STATUS = "Complete?"  # the heading of every form's last column, in an export with labels
# Each row of a record is one of its events, or one copy of a repeating form.
EVENT_COLUMNS = ("redcap_event_name", "Event Name", "redcap_repeat_instrument", "Repeat Instrument")
# Its standard codes for why a value is missing.
MISSING_CODES = frozenset(
    {
        "NI",
        "INV",
        "UNK",
        "NASK",
        "ASKU",
        "NAV",
        "MSK",
        "NAVU",
        "NP",
        "QS",
        "QI",
        "TRC",
        "UNC",
        "DER",
        "PINF",
        "NINF",
    }
)
_OWN = re.compile(
    r"redcap_\w+|\w+_timestamp|event name|repeat (instrument|instance)|data access group"
    r"|survey (identifier|timestamp)|complete\? \d+"
)
_STATUSES = {"0", "1", "2", "incomplete", "unverified", "complete"}


def is_bookkeeping(values: Values) -> bool:
    """A form's status is known by its values too, so a `resection_complete` of 0 and 1 is none."""
    name = folded(values.name)
    if not name.endswith("_complete") or values.distinct > 3:
        return bool(_OWN.fullmatch(name))
    statuses = set(map(folded, values.labels.names))
    return statuses <= _STATUSES and bool(statuses & {"2", "complete"})
