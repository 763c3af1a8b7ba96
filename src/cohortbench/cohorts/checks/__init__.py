"""What would flatter a score, or is no measurement of a patient. Nothing here changes a value."""
