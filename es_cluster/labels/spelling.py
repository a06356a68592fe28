"""The speller, for the modules that import it from here."""

from es_cluster.text.spelling import Speller

__all__ = ["Speller"]
