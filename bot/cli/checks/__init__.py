"""The checks of `nodbot doctor`, apart from those that a platform or an extension brings."""
