"""What a reader found wrong, for as long as the words and the evidence stand."""
