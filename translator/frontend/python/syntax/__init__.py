"""Python text to syntax trees."""
