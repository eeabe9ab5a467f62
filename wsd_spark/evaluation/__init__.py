"""Scoring a model against labelled data."""
