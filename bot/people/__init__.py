"""People's profiles and preferences, and the accounts that they link."""
