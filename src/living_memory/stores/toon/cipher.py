"""toon-memory's encryption: AES-256-GCM over the whole file, as hex `iv:tag:ciphertext`."""

import os
import re
from typing import TYPE_CHECKING

from living_memory.model.errors import Problem

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM


class NoKey(Problem):
    """The store cannot be opened here, which is no fault."""


def is_encrypted(data: bytes) -> bool:
    return re.match(rb"(?:\xef\xbb\xbf)?[0-9a-fA-F]{32}:[0-9a-fA-F]{32}:", data) is not None


def _cipher(name: str) -> "AESGCM":
    key = os.environ.get("TOON_MEMORY_KEY", "").strip()
    if not key:
        raise NoKey(f"{name} is encrypted. Set TOON_MEMORY_KEY to read it.")
    if not re.fullmatch("[0-9a-fA-F]{64}", key):
        raise Problem(f"{name} is encrypted, and TOON_MEMORY_KEY is not 64 hex digits. Correct the key.")
    try:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    except ImportError as error:
        raise NoKey(
            f"{name} is encrypted. Install the cryptography extra; under pre-commit, give the hook "
            "`additional_dependencies: [cryptography]`."
        ) from error
    return AESGCM(bytes.fromhex(key))


def decrypt(data: bytes, name: str) -> bytes:
    cipher = _cipher(name)
    from cryptography.exceptions import InvalidTag

    try:
        iv, tag, body = map(bytes.fromhex, data.decode("utf-8-sig").split(":"))
        return cipher.decrypt(iv, body + tag, None)
    except (InvalidTag, ValueError) as error:
        raise Problem(f"{name} does not open with TOON_MEMORY_KEY. Check the key, or restore the file.") from error


def encrypt(plain: bytes, name: str) -> bytes:
    iv = os.urandom(16)
    sealed = _cipher(name).encrypt(iv, plain, None)
    return f"{iv.hex()}:{sealed[-16:].hex()}:{sealed[:-16].hex()}".encode()
