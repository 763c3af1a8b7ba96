"""What only refitting the recommended model can show: effects, importance, stability and added value."""
