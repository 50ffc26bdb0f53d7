"""A seeded generator of believable runs."""
