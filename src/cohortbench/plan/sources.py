"""Where a dataset's rows come from: the catalogue or a user's file."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    title: str  # for reports
    credit: str  # empty for a user's file
    public: bool  # a catalogue cohort, whose counts need no masking
    data_digest: str  # SHA-256 of the user's file, or the catalogue's declared digest
    fit_key: str  # the data, every setting that can change a cell, and the code that reads it
    key: str  # the same, plus the settings that only analysis uses
    rows: int  # rough, for batching and resources
    columns: int
    needs_download: bool
