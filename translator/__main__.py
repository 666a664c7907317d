"""`python -m translator` is `cs2cu`."""

from translator.cli import console

console()
