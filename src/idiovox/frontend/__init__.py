"""From a recording to its analysis."""
