"""Carries a function to the workers, and runs it there."""
