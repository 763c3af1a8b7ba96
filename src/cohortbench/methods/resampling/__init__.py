"""One module per way of handling imbalance."""
