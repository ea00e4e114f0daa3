"""The morning agenda and the notes before meetings."""
