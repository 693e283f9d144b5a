"""Finds the proxy that the environment variables specify for an address.

httpx would read the same variables, but fails on forms that other programs accept, such as a
range of IPv6 addresses in NO_PROXY.
"""

import os
from urllib.request import getproxies, proxy_bypass

import httpx

from decklore.errors import DeckloreError


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or proxy_bypass(url.netloc.decode()):
        return None
    address = proxies[scheme] if "://" in proxies[scheme] else f"http://{proxies[scheme]}"
    try:
        # GNOME writes socks:// for SOCKS 5.
        return httpx.Proxy(address.replace("socks://", "socks5://", 1))
    except (ValueError, httpx.InvalidURL) as error:
        # The value is not quoted, since it may hold a password.
        raise DeckloreError(
            f"{scheme.upper()}_PROXY is no proxy that can be used. Write it as http://HOST:PORT or "
            "socks5://HOST:PORT, or unset it."
        ) from error


def proxy_variables() -> str:
    """Return the names of the proxy variables that are set, for use in an error message."""
    names = {name.upper() for name, value in os.environ.items() if value}
    return ", ".join(sorted(names & {"ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}))


def keep_libraries_off_proxies() -> None:
    """Make libraries that only talk to this machine go direct, and leave `proxy_for` as it is.

    httpx drops every proxy if `*` is among NO_PROXY's entries; urllib only if it is the whole.
    """
    hosts = os.getenv("no_proxy") or os.getenv("NO_PROXY", "")
    if hosts != "*" and not hosts.endswith(",*"):
        os.environ["no_proxy"] = f"{hosts},127.0.0.1,localhost,*"
