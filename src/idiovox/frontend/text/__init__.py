"""Recognition, text normalisation, the lexicon and phonotactics."""
