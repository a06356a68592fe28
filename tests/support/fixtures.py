"""Fixtures for tests that speak HTTP."""
