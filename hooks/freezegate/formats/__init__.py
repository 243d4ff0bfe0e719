"""Parsers for the files and messages that freezegate reads. None of them runs git."""
