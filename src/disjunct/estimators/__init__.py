"""The scikit-learn face of the core, and the only importer of scikit-learn."""
