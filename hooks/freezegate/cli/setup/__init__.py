"""What `init`, `install-server` and `bundle` write."""
