"""All that goes on with no key pressed: watching, evidence, pane polling, relay and notifications. It has no screen."""
