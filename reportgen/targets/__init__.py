"""What is predicted: classes, or numbers. No other package asks which it is."""
