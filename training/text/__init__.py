"""Trains `learned-text`, the detector of lines of text."""
