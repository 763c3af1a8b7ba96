"""One module per classifier."""
