"""`python -m verify` is the `lemmacheck` command, for where scripts are not on the PATH."""

import os
import sys

# -m puts the working folder first, where a user's random.py or derivations.py would hide ours.
if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from verify.cli import main

raise SystemExit(main())
