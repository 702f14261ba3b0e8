"""Makes ``python -m biotite_mufoldqa`` the same as ``mufoldqa``."""

import sys

from biotite_mufoldqa.cli import run

if __name__ == "__main__":
    sys.exit(run())
