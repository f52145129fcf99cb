"""`python -m studio` is `tryon`."""

from studio.cli import main

main()
