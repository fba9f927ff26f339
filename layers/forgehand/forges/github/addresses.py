"""Where GitHub's API is."""

from urllib.parse import urlsplit

PAGE = 100


def api_url(url: str) -> str:
    host = str(urlsplit(url).hostname).removeprefix("www.")
    return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{url}/api/v3"
