"""Sums as people write them: with percentages, amounts of money and dates."""
