from dataclasses import dataclass

import pytest

from tests.support.process import Proxy, proxy_process
from tests.support.standin import StandIn, stand_in


@dataclass
class Scripted:
    upstream: StandIn
    proxy: Proxy

    @property
    def url(self):
        return self.proxy.url


@pytest.fixture(scope="session")
def scripted():
    """A proxy whose upstream does as each test scripts."""
    with stand_in() as upstream, proxy_process(upstream.url, log_level="debug", field_cache=600) as proxy:
        yield Scripted(upstream, proxy)
