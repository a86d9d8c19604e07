"""`python -m verify` is the `lemmacheck` command, for where scripts are not on the PATH."""

from verify.cli import main

raise SystemExit(main())
