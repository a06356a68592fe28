"""Documents from files, as people save them."""

from pathlib import Path

from es_cluster.files.document_file import MAX_KEYWORD, DocumentFile, Record, read
from es_cluster.files.source import FileError, Reading

SAMPLE = Path(__file__).with_name("sample.jsonl")  # short news stories: model-written fiction

Corpus = DocumentFile  # until embedded/ takes the new name

__all__ = ["MAX_KEYWORD", "SAMPLE", "Corpus", "DocumentFile", "FileError", "Reading", "Record", "read"]
