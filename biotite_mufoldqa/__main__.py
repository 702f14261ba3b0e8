"""Makes ``python -m biotite_mufoldqa`` the same as ``mufoldqa``."""

import sys

from biotite_mufoldqa.cli import main

if __name__ == "__main__":
    sys.exit(main())
