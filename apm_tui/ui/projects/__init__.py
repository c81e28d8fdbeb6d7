"""`apm-tui --all`: every known project on one screen."""

BACK_TO_LIST = 75  # the exit status by which a dashboard asks for the list
