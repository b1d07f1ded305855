"""Builds the images and uses the Compose deployment."""
