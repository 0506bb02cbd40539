"""What bench/run does once everything is built."""
