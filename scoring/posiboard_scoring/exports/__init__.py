"""Results as files for other programs. Each names the rules that produced it."""
