"""The tables of a report, and the formats that they are saved in."""
