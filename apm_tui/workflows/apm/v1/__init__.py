"""APM v1, apm-auto and apm-semi."""
