"""Trains the network that tells which face talks."""
