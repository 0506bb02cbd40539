"""Reaching a server, and calling it."""
