"""Settings from the environment and from `nodbot.toml`."""
