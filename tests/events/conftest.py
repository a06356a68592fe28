import pytest

import es_cluster


@pytest.fixture
def events():
    """The library call, with no word vectors at hand: events need none."""
    return lambda documents, query="", **options: es_cluster.cluster(
        documents, query, method="events", word_vectors="off", **options
    )
