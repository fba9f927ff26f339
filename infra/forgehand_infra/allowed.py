"""The only variables of this shell that a child process gets."""

import os

_ALLOWED = ("PATH", "LANG", "TMPDIR", "XDG_CACHE_HOME", "SSL_CERT_FILE", "GIT_SSL_CAINFO")
_FOR_DOWNLOADS = ("npm_config_", "uv_", "pip_", "node_extra_ca_certs", "http_proxy", "https_proxy", "no_proxy", "home")


def environment(**more: str) -> dict[str, str]:
    return {name: os.environ[name] for name in _ALLOWED if name in os.environ} | more


def download_environment() -> dict[str, str]:
    """Also says where this machine gets its packages from."""
    return environment(**{name: value for name, value in os.environ.items() if name.lower().startswith(_FOR_DOWNLOADS)})
