"""Our own run of a check: does it pass, whose failure is it, and would it fail without the change?"""
