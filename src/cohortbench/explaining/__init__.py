"""A saved model for people: its equation, and a calculator."""
