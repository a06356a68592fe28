"""The explorer: static files that the proxy serves at /_es_cluster/ui."""

from pathlib import Path

FOLDER = Path(__file__).parent
