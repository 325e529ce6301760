"""Text to tokens, with offsets into the text as typed."""
