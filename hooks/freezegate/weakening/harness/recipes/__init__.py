"""One reader for each kind of recipe file. Each lowers its recipes to steps of shell text."""
