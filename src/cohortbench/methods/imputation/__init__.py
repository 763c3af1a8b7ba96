"""Ways of filling blanks with values learned from the training rows."""
