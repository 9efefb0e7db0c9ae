"""A stack's settings: Pulumi's `gma:*` and `kafka:*` configuration."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from gma_infra.findings import Finding, error, suggestion
from gma_infra.project.document import Document
from gma_infra.project.settings import AspectSettings, Count, Declared
from gma_infra.project.shape import Many, Shape, matching, validate

KAFKA_KEYS = (
    *("bootstrapServers", "timeout", "kafkaVersion", "tlsEnabled", "skipTlsVerify"),
    *("caCert", "caCertFile", "clientCert", "clientCertFile", "clientKey", "clientKeyFile", "clientKeyPassphrase"),
    *("saslMechanism", "saslUsername", "saslPassword", "saslTokenUrl", "saslOauthScopes"),
    *("saslAwsAccessKey", "saslAwsSecretKey", "saslAwsToken", "saslAwsRegion", "saslAwsProfile", "saslAwsRoleArn"),
    *("saslAwsExternalId", "saslAwsCredsDebug", "saslAwsSharedConfigFiles"),
    *("saslAwsContainerAuthorizationTokenFile", "saslAwsContainerCredentialsFullUri"),
    *("version", "pluginDownloadURL"),
)
CREDENTIALS = (
    *("kafka:saslPassword", "kafka:clientKeyPassphrase", "kafka:saslAwsSecretKey", "kafka:saslAwsToken"),
    *("gma:registryPassword", "gma:registryToken"),
)
_PEM_OR_PATH = ("kafka:clientKey", "gma:registryClientKey")
_STRUCTURED = ("aspects", "retired")  # Pulumi hands these over as JSON text, and a file may hold them so
LOCAL = "local"  # the sandbox's stack, whose file git ignores
_ENCRYPTED = "encrypted"


class StackSettings(Shape):
    registry_url: (
        Annotated[
            str,
            matching(
                r"https?://[^@/\s]+(/\S*)?",
                "must be an http or https URL without a login in it",
                "Put the login in gma:registryUsername and gma:registryPassword.",
            ),
        ]
        | None
    ) = None
    registry_username: str | None = None
    registry_password: str | None = Field(None, repr=False)
    registry_token: str | None = Field(None, repr=False)
    registry_ca_cert: str | None = None
    registry_client_cert: str | None = None
    registry_client_key: str | None = Field(None, repr=False)
    partitions: Count = 1
    replication_factor: Annotated[int, Field(ge=1, lt=2**15)] = 1
    aspects: dict[str, AspectSettings] = {}
    retired: Many[str] = []
    topic_prefix: Annotated[
        str, matching(r"[A-Za-z0-9._-]*", "may hold only letters, digits, `.`, `_` and `-`", "Remove the rest.")
    ] = ""
    principal_template: Annotated[
        str, matching(r"[^{}]*\{service\}[^{}]*", "must hold {service}, once", 'The default is "User:{service}".')
    ] = "User:{service}"
    forward_only: bool = False
    skip_cluster_id_check: bool = False

    def principal_of(self, service: str) -> str:
        return self.principal_template.replace("{service}", service)


Stack = Declared[StackSettings]
NO_STACK: Stack = Declared("", StackSettings.model_construct(), Document("gma.yaml"))


def written_config(document: Document) -> tuple[dict[str, Any], set[str]]:
    """The values in a Pulumi file's `config`, and which of them are encrypted."""
    config = document.data.get("config") if isinstance(document.data, dict) else None
    values = dict(config) if isinstance(config, dict) else {}
    secret = {key for key, value in values.items() if isinstance(value, dict) and list(value) == ["secure"]}
    return values | dict.fromkeys(secret, _ENCRYPTED), secret


def read_stack(
    name: str, document: Document, config: Mapping[str, Any], secret: Collection[str], findings: list[Finding]
) -> Stack | None:
    """Check `config`, which `document` supplies with positions and with the order of `aspects`."""
    written, _ = written_config(document)
    top = document.data if isinstance(document.data, dict) else {"config": document.data}
    if not isinstance(top.get("config") or {}, dict):
        message = "a stack's settings are a mapping under `config`"
        findings.append(
            error("bad-value", document.place("config", key=True), message, "Write `gma:key: value` there.")
        )
    for key in top:
        if key.startswith(("gma:", "kafka:")):
            message = f"Pulumi ignores {key} here"
            findings.append(error("unknown-key", document.place(key, key=True), message, "Indent it under `config:`."))
    ours: dict[str, Any] = {}
    spellings = {"kafka": KAFKA_KEYS, "gma": StackSettings.spellings()}
    for full_key, value in config.items():
        namespace, _, key = full_key.partition(":")
        place = document.place("config", full_key, key=True)
        if namespace.lower() in spellings and key not in spellings.get(namespace, ()):  # Pulumi minds letter case
            valid = [f"{namespace.lower()}:{known}" for known in spellings[namespace.lower()]]
            remedy = suggestion(full_key, valid, "Remove it.")
            place = replace(place, text="".join(place.text.partition(full_key)[:2]))  # it may be a misspelt password
            findings.append(error("unknown-key", place, f"there is no setting {full_key}", remedy))
        elif full_key not in secret and _is_credential(full_key, value):
            message = f"{full_key} is not a secret, so Pulumi would store and show it as plain text"
            findings.append(error("plain-credential", place, message, f"Run `pulumi config set --secret {full_key}`."))
        elif namespace == "gma" and not (full_key in secret and value == _ENCRYPTED):
            if key in _STRUCTURED and isinstance(value, str):
                with suppress(ValueError, RecursionError):
                    value = json.loads(value)
            ours[key] = _in_written_order(value, written.get(full_key))
    marks = {
        (str(path[1]).removeprefix("gma:"), *path[2:]): mark
        for path, mark in document.marks.items()
        if len(path) > 1 and path[0] == "config" and str(path[1]).startswith("gma:")
    }
    view = replace(document, data=ours, marks=marks)
    settings = validate(StackSettings, view, findings)
    return Declared(name, settings, view) if settings else None


def _is_credential(key: str, value: Any) -> bool:
    return bool(value) and (key in CREDENTIALS or (key in _PEM_OR_PATH and "-----BEGIN" in str(value)))


def _in_written_order(value: Any, written: Any) -> Any:
    """Pulumi sorts an object's keys, but under `aspects` the later entry wins."""
    if isinstance(value, dict) and isinstance(written, dict):
        return {key: value[key] for key in written if key in value} | value
    return value
