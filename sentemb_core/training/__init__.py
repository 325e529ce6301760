"""The commands that rebuild the weights shipped in `assets/`."""
