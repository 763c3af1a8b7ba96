"""The figures of a report, and the charts that they are drawn with."""
