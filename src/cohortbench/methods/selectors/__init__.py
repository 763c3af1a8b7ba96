"""One module per selector."""
