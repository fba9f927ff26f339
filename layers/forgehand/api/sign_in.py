"""Checks a caller's token: Cognito's on AWS, the local stack's own on a laptop, both in the same way."""

import re
from dataclasses import dataclass
from functools import cache

import jwt

from forgehand.aws import setting
from forgehand.errors import Transient

OPERATORS = "operators"
TERMINAL_CALLBACK = "http://localhost:8421/"
"""Where Cognito sends the browser after signing the command line in. It allows no other port than the one named."""


class NotSignedIn(Exception):
    pass


@dataclass(frozen=True)
class User:
    name: str
    operator: bool


def user_of(authorization: str) -> User:
    token = re.sub(r"(?i)^bearer +", "", authorization)
    try:
        key = _keys(setting("KEYS")).get_signing_key_from_jwt(token)
        claims = jwt.decode(token, key, ["RS256"], issuer=setting("ISSUER"), options={"require": ["exp", "username"]})
    except jwt.PyJWKClientConnectionError as error:
        raise Transient("The keys that check tokens could not be fetched") from error
    except jwt.PyJWTError as error:
        raise NotSignedIn("The token is missing, expired or not ours. Sign in again.") from error
    if claims.get("client_id") != setting("CLIENT") or claims.get("token_use") != "access":
        raise NotSignedIn("The token is not one for this API. Sign in again.")
    return User(claims["username"], OPERATORS in claims.get("cognito:groups", []))


@cache
def _keys(url: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(url, lifespan=3600, timeout=5)
