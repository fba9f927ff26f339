"""Stands in for Cognito: a key in the stack's folder signs tokens of the same shape."""

import time
from pathlib import Path
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from forgehand.api.sign_in import OPERATORS

_KEY_ID = "local"


class Issuer:
    def __init__(self, key_file: Path, url: str, client: str) -> None:
        if not key_file.exists():
            form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            key_file.write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*form))
        self._key: Any = serialization.load_pem_private_key(key_file.read_bytes(), None)
        self._claims = {"iss": url, "client_id": client, "token_use": "access"}

    def token(self, username: str, operator: bool = True, seconds: int = 30 * 86400) -> str:
        claims = {
            "username": username,
            "exp": int(time.time()) + seconds,
            "cognito:groups": [OPERATORS] if operator else [],
        }
        return jwt.encode(self._claims | claims, jwt.Key.load(self._key, "RS256"), "RS256", {"kid": _KEY_ID})

    def keys(self) -> dict[str, Any]:
        key = jwt.algorithms.RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return {"keys": [key | {"kid": _KEY_ID, "alg": "RS256", "use": "sig"}]}
