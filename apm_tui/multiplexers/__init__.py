"""Programs that hold terminal panes."""
