"""The reader for Python: pytest, unittest and Django. Nothing here imports the project."""
