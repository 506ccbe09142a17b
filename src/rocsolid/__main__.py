"""Run the command as `python -m rocsolid`."""

from rocsolid.cli import main

if __name__ == "__main__":
    main()
