"""From the cells of a file to the values that they stand for."""
