"""Positions, gaze and long lists."""
