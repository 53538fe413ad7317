"""From likelihood ratios to words: the verdict, its reasons, and the habits behind them."""
