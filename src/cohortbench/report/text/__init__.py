"""Numbers, sentences and the methods paragraph, as a reader sees them."""
