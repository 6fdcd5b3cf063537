"""`python -m raster`."""

import sys

from raster.cli import main

if __name__ == "__main__":
    sys.exit(main())
