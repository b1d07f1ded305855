"""Applies the Kubernetes manifests and runs what they describe."""
