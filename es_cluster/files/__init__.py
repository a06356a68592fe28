"""Documents from files, as people save them."""

from pathlib import Path

from es_cluster.files.document_file import MAX_KEYWORD, DocumentFile, Record, read
from es_cluster.files.source import FileError, Reading

SAMPLE = Path(__file__).with_name("sample.jsonl")  # short news stories: model-written fiction

__all__ = ["MAX_KEYWORD", "SAMPLE", "DocumentFile", "FileError", "Reading", "Record", "read"]
