"""One folder for each source of evidence. `collector.py` lists them, and puts each claim to them."""
