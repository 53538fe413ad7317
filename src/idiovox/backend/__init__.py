"""From the systems' scores to likelihood ratios."""
