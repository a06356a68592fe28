"""Which certificates a connection to a cluster trusts."""

import ssl


def client_context(ca_file: str | None = None, verify: bool = True) -> ssl.SSLContext:
    """Trust the PEM authority in `ca_file`, or else the system's. Raises OSError if the file cannot be used."""
    context = ssl.create_default_context(cafile=ca_file)
    # Python 3.13 is strict by default, and so refuses an authority without `keyUsage`. The authorities that
    # Elasticsearch generated before April 2025 have none. The chain and the host name are verified either way.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context
