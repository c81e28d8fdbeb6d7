import sys

from apm_tui.cli import main

sys.exit(main())
