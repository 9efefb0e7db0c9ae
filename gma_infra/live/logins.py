"""How to reach a stack's cluster and registry: its settings, or else the environment."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gma_infra.findings import BadInput, error

_REGISTRY_VARIABLES = {
    "registryUrl": "GMA_REGISTRY_URL",
    "registryUsername": "GMA_REGISTRY_USERNAME",
    "registryPassword": "GMA_REGISTRY_PASSWORD",
    "registryToken": "GMA_REGISTRY_TOKEN",
    "registryCaCert": "GMA_REGISTRY_CA_CERT",
    "registryClientCert": "GMA_REGISTRY_CLIENT_CERT",
    "registryClientKey": "GMA_REGISTRY_CLIENT_KEY",
}
_KAFKA_VARIABLES = {  # those that the official provider reads
    "saslMechanism": "KAFKA_SASL_MECHANISM",
    "saslUsername": "KAFKA_SASL_USERNAME",
    "saslPassword": "KAFKA_SASL_PASSWORD",
    "saslTokenUrl": "KAFKA_SASL_TOKEN_URL",
    "tlsEnabled": "KAFKA_ENABLE_TLS",
    "skipTlsVerify": "KAFKA_SKIP_VERIFY",
    "caCert": "KAFKA_CA_CERT",
    "clientCert": "KAFKA_CLIENT_CERT",
    "clientKey": "KAFKA_CLIENT_KEY",
    "clientKeyPassphrase": "KAFKA_CLIENT_KEY_PASSPHRASE",
}
REGISTRY_KEYS = tuple(_REGISTRY_VARIABLES)
_MECHANISMS = {"plain": "PLAIN", "scram-sha256": "SCRAM-SHA-256", "scram-sha512": "SCRAM-SHA-512"}


def section(config: Mapping[str, Any], namespace: str) -> dict[str, Any]:
    """The settings of one provider, without their prefix."""
    return {key.partition(":")[2]: value for key, value in config.items() if key.startswith(f"{namespace}:")}


def is_pem(value: str) -> bool:
    """Certificates and keys are given either as PEM or as a path."""
    return "-----BEGIN" in value


def _filled(settings: Mapping[str, Any], variables: Mapping[str, str]) -> dict[str, Any]:
    ambient = {key: os.environ[name] for key, name in variables.items() if os.environ.get(name)}
    return ambient | {key: value for key, value in settings.items() if value not in (None, "")}


def _unset(key: str, example: str) -> BadInput:
    return BadInput(error("missing-setting", None, f"the stack has no {key}", f"Run `pulumi config set {example}`."))


@dataclass(frozen=True)
class RegistryLogin:
    url: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    ca_cert: str | None = None
    client_cert: str | None = None
    client_key: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> RegistryLogin:
        values = _filled(settings, _REGISTRY_VARIABLES)
        if "registryUrl" not in values:
            raise _unset("gma:registryUrl", "gma:registryUrl URL")
        return cls(str(values["registryUrl"]), *(str(values[k]) if k in values else None for k in REGISTRY_KEYS[1:]))


class KafkaLogin:
    """pulumi-kafka's provider settings, with its defaults."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._values = _filled(settings, _KAFKA_VARIABLES)
        self.servers = ",".join(self._list("bootstrapServers"))
        self.mechanism = str(self._values.get("saslMechanism", "plain")).lower()
        if not self.servers:
            raise _unset("kafka:bootstrapServers", "--path 'kafka:bootstrapServers[0]' HOST:PORT")

    @property
    def is_usable(self) -> bool:
        """False for logins that only the official provider can perform, such as aws-iam."""
        return self.mechanism in _MECHANISMS or (self.mechanism == "oauthbearer" and "saslTokenUrl" in self._values)

    def client_config(self) -> dict[str, Any]:
        """The same login in librdkafka's words."""
        values = self._values
        tls, username = self._flag("tlsEnabled", True), values.get("saslUsername")
        protocol = ("SASL_" if username else "") + ("SSL" if tls else "PLAINTEXT")
        config: dict[str, Any] = {"bootstrap.servers": self.servers, "security.protocol": protocol}
        password = values.get("saslPassword", "")
        if username and self.mechanism == "oauthbearer":
            config |= {"sasl.mechanism": "OAUTHBEARER", "sasl.oauthbearer.method": "oidc"}
            config |= {"sasl.oauthbearer.client.id": username, "sasl.oauthbearer.client.secret": password}
            config["sasl.oauthbearer.token.endpoint.url"] = values["saslTokenUrl"]
            if scopes := self._list("saslOauthScopes"):
                config["sasl.oauthbearer.scope"] = " ".join(scopes)
        elif username:
            config |= {
                "sasl.mechanism": _MECHANISMS[self.mechanism],
                "sasl.username": username,
                "sasl.password": password,
            }
        return config | self._tls() if tls else config

    def _tls(self) -> dict[str, Any]:
        config: dict[str, Any] = {}
        for key, name in (("caCert", "ssl.ca"), ("clientCert", "ssl.certificate"), ("clientKey", "ssl.key")):
            if value := self._values.get(key) or self._values.get(f"{key}File"):
                config[f"{name}.{'pem' if is_pem(value) else 'location'}"] = value
        if "clientKeyPassphrase" in self._values:
            config["ssl.key.password"] = self._values["clientKeyPassphrase"]
        if self._flag("skipTlsVerify", False):
            config |= {"enable.ssl.certificate.verification": False, "ssl.endpoint.identification.algorithm": "none"}
        return config

    def _flag(self, key: str, default: bool) -> bool:
        return str(self._values.get(key, default)).lower() in ("true", "1")

    def _list(self, key: str) -> list[str]:
        value = self._values.get(key, [])
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except ValueError:
                value = None
        if not isinstance(value, list):
            remedy = f"Remove it, and run `pulumi config set --path 'kafka:{key}[0]' VALUE`."
            raise BadInput(error("bad-value", None, f"kafka:{key} must be a list", remedy))
        return [str(item) for item in value]
