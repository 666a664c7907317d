"""Brings the many spellings of a kernel to one form, so that the model has only that form to understand."""
