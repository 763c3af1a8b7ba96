"""A finished study as files that a journal takes: a Word file, a workbook and figures."""
