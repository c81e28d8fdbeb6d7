"""What is drawn: the panes of the dashboard, and the parts that they and the dialogs are made of."""
