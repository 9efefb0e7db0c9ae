"""A schema registry with Confluent's API: Confluent's own, Karapace, Redpanda or Apicurio."""

from __future__ import annotations

import threading
from contextlib import nullcontext
from urllib.parse import quote

import httpx

from gma_infra.avro.identity import same_schema, with_revision
from gma_infra.findings import Blocked, Unreachable, error
from gma_infra.live.transport import Transport
from gma_infra.pdl.schema import Json
from gma_infra.plan.observed import SchemaVersion


class Registry:
    """Nothing is cached. Subjects are read by name, since Apicurio's listing stops at 1,000 without saying so."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._writing = threading.Lock()  # Apicurio fails concurrent writes, and Confluent Cloud meters them

    def close(self) -> None:
        self._transport.close()

    @property
    def stores_none(self) -> bool:
        """Apicurio takes NONE to mean no rule of its own, so that its global rule applies."""
        return "/apis/ccompat/" not in self._transport.url

    def global_level(self) -> str:
        """Also the proof that this URL is a registry."""
        level: str = self._call("GET", "/config", "compatibilityLevel")["compatibilityLevel"]
        return level

    def level(self, subject: str) -> str | None:
        """The subject's own level, if it has one."""
        found = self._call("GET", f"/config/{_escaped(subject)}", "compatibilityLevel", may_lack=True)
        return found["compatibilityLevel"] if found else None

    def latest(self, subject: str) -> SchemaVersion | None:
        return self._version(subject, "latest")

    def history(self, subject: str) -> list[SchemaVersion]:
        numbers = self._call("GET", f"/subjects/{_escaped(subject)}/versions", may_lack=True) or ()
        return [version for number in sorted(numbers) if (version := self._version(subject, number))]

    def publish(self, subject: str, schema: str, level: str, supersedes: int | None = None) -> SchemaVersion:
        """Make `schema` the latest version, under `level`.

        A registry ignores a schema that it has seen, so going back to one takes a changed text. That is done only
        if the latest version is the one that the caller has decided to supersede.
        """
        latest = self.latest(subject)
        if latest or self.stores_none:  # first, since a schema is judged by the level in force
            self._set_level(subject, level)
        if latest and same_schema(latest.text, schema):
            return latest
        result = self._register(subject, schema)
        if not (latest or self.stores_none):  # Apicurio has no level for a subject without a version
            self._set_level(subject, level)
        if not same_schema(result.text, schema) and result.number == supersedes:
            result = self._register(subject, with_revision(schema, result.number + 1))
        if not same_schema(result.text, schema):
            message = f"the registry kept version {result.number} of {subject} as the latest, which is not ours"
            raise Blocked(error("too-new", None, message, "Another deployment may be under way. Run again."))
        return result

    def delete(self, subject: str) -> None:
        """A soft delete, where the registry has one."""
        self._call("DELETE", f"/subjects/{_escaped(subject)}", may_lack=True)

    def _version(self, subject: str, which: int | str) -> SchemaVersion | None:
        found = self._call("GET", f"/subjects/{_escaped(subject)}/versions/{which}", "schema", may_lack=True)
        return SchemaVersion(found["version"], found["schema"]) if found else None

    def _set_level(self, subject: str, level: str) -> None:
        no_rule = level == "NONE" and not self.stores_none  # Apicurio answers 404 if there is none to remove
        self._call("PUT", f"/config/{_escaped(subject)}", body={"compatibility": level}, may_lack=no_rule)

    def _register(self, subject: str, schema: str) -> SchemaVersion:
        self._call("POST", f"/subjects/{_escaped(subject)}/versions", "id", {"schema": schema})
        if latest := self.latest(subject):  # only the id is in every registry's reply
            return latest
        message = f"the registry accepted a schema for {subject}, and then had no such subject"
        raise Unreachable(error("registry-unreachable", None, message, "Run again."))

    def _call(self, method: str, path: str, key: str = "", body: Json = None, may_lack: bool = False) -> Json:
        """Error codes differ between registries, so the HTTP status decides. A proxy's 404 has no code at all."""
        with nullcontext() if method == "GET" else self._writing:
            response = self._transport.send(method, path, body)
        answer = _json(response)
        if response.is_success and (not key or (isinstance(answer, dict) and key in answer)):
            return answer
        if isinstance(answer, dict) and "error_code" in answer:
            if response.status_code == 404 and may_lack:
                return None
            if response.status_code != 404:
                message = f"the registry refused {method} {path}: HTTP {response.status_code}, {answer.get('message')}"
                remedy = "Run `gma-infra status`." if response.status_code == 409 else "See the registry's limits."
                raise Blocked(error("registry-refusal", None, message[:1000], remedy))
        message = (
            f"{self._transport.url} does not answer {method} {path} as a registry would: HTTP {response.status_code}"
        )
        remedy = "Check gma:registryUrl. For Apicurio it ends in /apis/ccompat/v6 or v7."
        raise Unreachable(error("registry-unreachable", None, message, remedy))


def _json(response: httpx.Response) -> Json:
    try:
        return response.json()
    except ValueError:
        return None


def _escaped(subject: str) -> str:
    return quote(subject, safe="")
