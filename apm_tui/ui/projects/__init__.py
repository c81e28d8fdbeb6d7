"""`apm-tui --all`: every known project on one screen."""

import sys

BACK_TO_LIST = 75  # the exit status by which a dashboard asks for the list
# With -P, nothing is imported from the current folder, where agents can write.
OUR_COMMAND = (sys.executable, "-P", "-m", "apm_tui")
