"""Fails unless each frame's maps in two .npy files correlate at 0.99 or more: correlate_maps.py FIRST SECOND"""

import sys

import numpy as np

first, second = (np.load(file) for file in sys.argv[1:])
if first.shape != second.shape:
    sys.exit(f"The maps have different shapes: {first.shape} and {second.shape}.")
correlations = np.array([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(first, second, strict=True)])
lowest, mean = correlations.min(), correlations.mean()
print(f"The maps of {len(first)} frames correlate at {lowest:.5f} or more, and at {mean:.5f} on average.")
sys.exit(0 if lowest >= 0.99 else 1)
