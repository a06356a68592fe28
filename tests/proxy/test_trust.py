import ssl

from es_cluster.search.trust import client_context


def test_an_authority_needs_no_key_usage_even_where_python_is_strict(monkeypatch):
    strict = ssl.create_default_context()
    strict.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
    monkeypatch.setattr(ssl, "create_default_context", lambda **_: strict)
    context = client_context()
    assert not context.verify_flags & ssl.VERIFY_X509_STRICT
    assert context.check_hostname and context.verify_mode == ssl.CERT_REQUIRED
