"""HTTP to a schema registry: logins, time-outs and bounded retries."""

from __future__ import annotations

import ssl
import tempfile
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from gma_infra.findings import BadInput, Unreachable, error
from gma_infra.live.logins import RegistryLogin, is_pem
from gma_infra.pdl.schema import Json

MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"
ATTEMPTS = 6
LONGEST_WAIT = 60.0  # a server that asks for more is treated as down
_PASSING = (408, 429, 500, 502, 503, 504)
_LOGIN_REMEDY = "Check gma:registryUsername and gma:registryPassword, gma:registryToken, or gma:registryClientCert."


class Transport:
    def __init__(self, login: RegistryLogin, timeout: float = 8.0, first_wait: float = 0.1) -> None:
        self._timeout = timeout
        self._first_wait = first_wait
        headers = {"Accept": f"{MEDIA_TYPE}, application/json", "Content-Type": MEDIA_TYPE}
        if login.token:
            headers["Authorization"] = f"Bearer {login.token.strip()}"
        try:
            url = httpx.URL(login.url)
        except httpx.InvalidURL:
            raise BadInput(error("bad-value", None, "gma:registryUrl is not a URL", "Correct it.")) from None
        self.url = str(url.copy_with(userinfo=b""))
        self._client = httpx.Client(
            base_url=url,
            headers=headers,
            auth=(login.username, login.password or "") if login.username else None,
            verify=_tls(login),
            timeout=timeout,
        )

    def close(self) -> None:
        self._client.close()

    def send(self, method: str, path: str, body: Json = None) -> httpx.Response:
        """Every call that we make is idempotent, so any may be retried. Raises Unreachable."""
        give_up = time.monotonic() + 1.5 * self._timeout  # for a server that does not answer at all
        for attempt in range(ATTEMPTS):
            wait = self._first_wait * 2**attempt
            try:
                response = self._client.request(method, path, json=body)
            except httpx.HTTPError as problem:
                # the text of a local protocol error quotes the header that holds the token
                reason = (
                    "the login is not valid HTTP" if isinstance(problem, httpx.LocalProtocolError) else str(problem)
                )
                if time.monotonic() > give_up or "SSL" in reason:
                    break
            else:
                if response.status_code in (401, 403):
                    message = f"the registry at {self.url} refused {method} {path}: HTTP {response.status_code}"
                    raise Unreachable(error("registry-login", None, message, _LOGIN_REMEDY))
                if response.status_code not in _PASSING:
                    return response
                reason, wait = f"HTTP {response.status_code}", _retry_after(response) or wait
                if wait > LONGEST_WAIT:
                    reason += f", and it asks for a pause of {wait:.0f} s"
                    break
            if attempt + 1 < ATTEMPTS:
                time.sleep(wait)
        remedy = "Check gma:registryUrl, and that the registry is up."
        if "SSL" in reason:
            remedy = "Check gma:registryUrl, gma:registryCaCert, gma:registryClientCert and gma:registryClientKey."
        message = f"the registry at {self.url} cannot be reached: {reason or 'timed out'}"
        raise Unreachable(error("registry-unreachable", None, message, remedy))


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    try:
        seconds = (
            float(value) if value.isdigit() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return 0
    return max(seconds, 0)


def _tls(login: RegistryLogin) -> ssl.SSLContext:
    try:
        with tempfile.TemporaryDirectory() as private:  # OpenSSL reads keys only from files

            def path(name: str, value: str | None) -> str | None:
                if not value or not is_pem(value):
                    return value
                Path(private, name).write_text(value, "utf-8")
                return str(Path(private, name))

            context = ssl.create_default_context(cafile=path("ca", login.ca_cert))
            if certificate := path("cert", login.client_cert):
                context.load_cert_chain(certificate, path("key", login.client_key), password="")
            return context
    except OSError as problem:
        message = f"the registry's certificates cannot be loaded: {problem.strerror or problem}"
        remedy = "gma:registryCaCert, gma:registryClientCert and gma:registryClientKey take unencrypted PEM, or a path."
        raise BadInput(error("bad-value", None, message, remedy)) from None
