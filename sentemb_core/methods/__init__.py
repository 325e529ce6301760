"""Recipes, the methods built from them, the catalogue, saving and loading."""
