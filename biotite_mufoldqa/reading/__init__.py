"""The one place where structures, sequences and tables come in."""
