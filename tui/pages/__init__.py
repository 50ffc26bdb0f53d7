"""What Enter opens."""
