"""Decides whether Prefect's settings, which go along with every tracked task, are safe to send."""

from collections.abc import Collection
from urllib.parse import urlsplit

from prefect.settings import Settings

from decklore.settings import is_loopback


def may_travel(settings: Settings, addresses: Collection[str]) -> bool:
    """Return whether the settings can be sent to Dask workers without exposing a secret.

    `addresses` are the scheduler's: the one that we connect to, and the one that it gives workers.
    """
    if all(urlsplit(address).scheme in ("tls", "wss") for address in addresses):
        return True
    secrets = _secrets(settings)
    if all(map(is_loopback, [settings.api.url or "", *addresses])):
        # This password opens only a local server. A key still stays home: a port may be forwarded.
        secrets.discard("PREFECT_API_AUTH_STRING")
    return not secrets


def _secrets(settings: Settings) -> set[str]:
    """Return the names of the Prefect settings that currently hold a secret."""
    plain = settings.to_environment_variables(include_secrets=True)
    masked = settings.to_environment_variables(include_secrets=False)
    secrets = {
        name
        for name, value in plain.items()
        # Prefect masks some addresses always, but one is a secret only with a login in it.
        if ("@" in value if name.endswith("_URL") else value and value != masked[name])
    }
    if settings.client.custom_headers:
        secrets.add("PREFECT_CLIENT_CUSTOM_HEADERS")
    return secrets
