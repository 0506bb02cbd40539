"""Trains the network that finds shot changes."""
