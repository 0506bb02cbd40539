"""One picture, from what users give to what is sent."""
