"""Every diagnostic code, in one enum for each area. A code's docstring is its entry in the manual."""
