"""Reference localisers and a simulator of indoor walks."""
