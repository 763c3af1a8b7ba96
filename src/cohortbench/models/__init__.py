"""A model for new patients, and its file."""
