"""Prints the npm package of each tested assistant, at its tested version or the one given. Used by: make assistants"""

import sys

from apm_tui.assistants import ASSISTANTS

for assistant in ASSISTANTS.values():
    if assistant.tested:
        print(f"{assistant.packages[0].strip('/')}@{sys.argv[1] if len(sys.argv) > 1 else assistant.tested}")
