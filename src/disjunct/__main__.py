"""`python -m disjunct`."""

from disjunct.cli import main

if __name__ == "__main__":
    main()
