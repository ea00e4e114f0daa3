"""What `nodbot run` starts: the platforms, and the HTTP listener."""
