"""Documents from files, as people save them."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.jsonl")  # short news stories: model-written fiction
