"""From predictions to scores, and their means."""
