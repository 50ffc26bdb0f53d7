"""Files to a `Run`."""
