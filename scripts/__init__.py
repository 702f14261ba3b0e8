"""The scripts behind the package's data files. Run each as ``python -m scripts.NAME``."""
