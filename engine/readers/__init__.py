"""Users' data files, read into arrays. A fault is a refusal that names its line."""
