"""Scores the methods on labelled data."""
