"""`python -m skqspr` is the `skqspr` command."""

from skqspr.cli import main

if __name__ == "__main__":
    main(prog_name="skqspr")
