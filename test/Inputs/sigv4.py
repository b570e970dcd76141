"""AWS Signature Version 4, for requests with no query."""

import hashlib
import hmac
from collections.abc import Mapping

ACCESS_KEY = "TESTACCESSKEY"
SECRET_KEY = "test-secret-key"
REGION = "test-region-1"


def authorization(method: str, path: str, signed: Mapping[str, str], body: bytes,
                  service: str) -> str:
    """The Authorization header for `signed`, whose names are in lower case."""
    names = sorted(signed)
    canonical = "\n".join([method, path, "", *(f"{name}:{signed[name]}" for name in names), "",
                           ";".join(names), hashlib.sha256(body).hexdigest()])
    time = signed["x-amz-date"]
    scope = [time[:8], REGION, service, "aws4_request"]
    text = "\n".join(["AWS4-HMAC-SHA256", time, "/".join(scope),
                      hashlib.sha256(canonical.encode()).hexdigest()])
    key = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope, text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return (f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{'/'.join(scope)}, "
            f"SignedHeaders={';'.join(names)}, Signature={key.hex()}")


def variables() -> dict[str, str]:
    """The environment in which a client signs with these credentials."""
    return {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": REGION, "AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "*"}
