"""`python -m derive` is the `derive` command."""

import os
import sys

# Python has put the working folder first on the path, where a paper's `sympy.py` would be taken for the library.
if not sys.flags.safe_path and sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from derive.cli import main

raise SystemExit(main())
