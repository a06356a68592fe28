"""A few made-up documents that lead a method through all of its compiled code, so that no request waits for it."""

from datetime import UTC, datetime

from es_cluster.documents import TITLE_WEIGHT, Document

_SUBJECTS = [
    ("Harbour strike", "Dock workers and crane drivers stopped the ferries at Port Anselm"),
    ("Orchard frost", "Apple growers and cider makers lost their blossom near Lake Verrin"),
    ("Library fire", "Firefighters and volunteers saved the books in Tolmouth"),
]
_ENDINGS = ["after a long night", "as the council met", "while rain fell", "before the spring fair"]
_DETAILS = ["Police closed two roads", "The mayor promised money", "Schools sent pupils home", "Insurers counted costs"]

DOCUMENTS = [
    Document(
        passages=((f"{title} report", TITLE_WEIGHT), (f"{text} {ending}. {detail}.\nSigned, the news desk.", 1.0)),
        date=datetime(2020, month, day, tzinfo=UTC),
    )
    for month, (title, text) in enumerate(_SUBJECTS, 1)
    for day, (ending, detail) in enumerate(zip(_ENDINGS, _DETAILS, strict=True), 1)
]
