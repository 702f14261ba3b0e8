"""The recommended estimate. ``doc/assess.rst`` explains it on one page."""
