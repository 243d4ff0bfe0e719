"""Finding tests by reading source. Nothing here imports the project."""
