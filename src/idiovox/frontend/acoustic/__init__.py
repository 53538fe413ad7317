"""What is measured on the sound before any word is known."""
