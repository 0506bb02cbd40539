"""Reading video with PyAV, which takes long to import. So this is imported on demand."""
