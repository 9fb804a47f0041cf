"""One reader for each format of transcript. `formats.py` lists them."""
