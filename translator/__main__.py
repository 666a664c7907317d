"""`python -m translator` is `cs2cu`."""

from translator.cli import main

main(prog_name="cs2cu")
