"""Sources in and answers out, through outages."""
