"""The checks behind `check-compose` and `check-kubernetes`."""
