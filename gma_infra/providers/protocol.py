"""Pulumi's resource provider protocol, over plain dicts and blocking calls.

The SDK's own server puts a traceback into every error, so this one speaks gRPC directly.
The plugins accept no secrets as such: the engine unwraps them for us, and marks them again in what we return.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import Any, TypeVar

import grpc
from google.protobuf import empty_pb2, json_format, struct_pb2
from pulumi.runtime.proto import plugin_pb2, provider_pb2, provider_pb2_grpc
from pulumi.runtime.rpc import is_rpc_secret

from gma_infra.findings import Failure
from gma_infra.render.terminal import findings_text, uncoloured

T = TypeVar("T")
Properties = dict[str, Any]
_WORKERS = 64
_MESSAGE_BYTES = 400 * 1024 * 1024


@dataclass(frozen=True)
class Diff:
    paths: Mapping[str, str] = field(default_factory=dict)  # property path -> ADD, UPDATE or DELETE
    replaces: tuple[str, ...] = ()
    delete_first: bool = False


class Handler(ABC):
    """One resource type."""

    def check(self, old_inputs: Properties, inputs: Properties) -> Properties:
        return inputs

    @abstractmethod
    def diff(self, state: Properties, old_inputs: Properties, inputs: Properties) -> Diff: ...

    @abstractmethod
    def create(self, inputs: Properties, preview: bool) -> tuple[str, Properties]: ...

    def update(self, state: Properties, inputs: Properties, preview: bool) -> Properties:
        return self.create(inputs, preview)[1]

    @abstractmethod
    def read(self, id_: str, inputs: Properties) -> tuple[Properties, Properties] | None:
        """The inputs and the state as they are now, or None if the resource is gone."""

    @abstractmethod
    def delete(self, id_: str) -> None: ...


class Plugin(ABC):
    version: str
    handlers: Mapping[str, Handler]
    functions: Mapping[str, Callable[[], Properties]]
    settings: Properties

    def check_settings(self, settings: Properties) -> Properties:
        return settings


def once(make: Callable[[], T]) -> Callable[[], T]:
    """A client that is made when first needed, and shared by all threads."""
    lock, cached = threading.Lock(), cache(make)

    def get() -> T:
        with lock:
            return cached()

    return get


def _plain(struct: Any) -> Properties:
    return dict(json_format.MessageToDict(struct))


def _is_secret(value: Any) -> bool:
    return isinstance(value, dict) and is_rpc_secret(value)


def _struct(properties: Properties) -> Any:
    struct = struct_pb2.Struct()
    struct.update(properties)
    return struct


def _worded(failure: Failure) -> str:
    return uncoloured(findings_text(failure.findings))


def _reporting(method: Callable[[Any, Any], Any]) -> Any:
    @wraps(method)
    def call(self: Any, request: Any, context: Any) -> Any:
        try:
            return method(self, request)
        except Failure as failure:
            context.abort(grpc.StatusCode.UNKNOWN, _worded(failure)[:2000])  # it travels in a header

    return call


class _Servicer(provider_pb2_grpc.ResourceProviderServicer):
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin

    def _handler(self, request: Any) -> Handler:
        return self._plugin.handlers[request.urn.split("::")[2].rpartition("$")[2]]

    @_reporting
    def GetPluginInfo(self, request: Any) -> Any:
        return plugin_pb2.PluginInfo(version=self._plugin.version)

    @_reporting
    def Cancel(self, request: Any) -> Any:
        return empty_pb2.Empty()

    @_reporting
    def CheckConfig(self, request: Any) -> Any:
        return provider_pb2.CheckResponse(inputs=_struct(self._plugin.check_settings(_plain(request.news))))

    @_reporting
    def DiffConfig(self, request: Any) -> Any:
        return provider_pb2.DiffResponse()  # the engine compares the settings, and replaces nothing

    @_reporting
    def Configure(self, request: Any) -> Any:
        settings = _plain(request.args).items()  # only here do secrets arrive wrapped
        self._plugin.settings = {key: value["value"] if _is_secret(value) else value for key, value in settings}
        return provider_pb2.ConfigureResponse(supportsPreview=True)

    @_reporting
    def Invoke(self, request: Any) -> Any:
        return provider_pb2.InvokeResponse(**{"return": _struct(self._plugin.functions[request.tok]())})

    @_reporting
    def Check(self, request: Any) -> Any:
        try:
            inputs = self._handler(request).check(_plain(request.olds), _plain(request.news))
        except Failure as failure:
            return provider_pb2.CheckResponse(failures=[provider_pb2.CheckFailure(reason="\n" + _worded(failure))])
        return provider_pb2.CheckResponse(inputs=_struct(inputs))

    @_reporting
    def Diff(self, request: Any) -> Any:
        diff = self._handler(request).diff(_plain(request.olds), _plain(request.old_inputs), _plain(request.news))
        return provider_pb2.DiffResponse(
            changes="DIFF_SOME" if diff.paths else "DIFF_NONE",  # type: ignore[arg-type]
            replaces=diff.replaces,
            deleteBeforeReplace=diff.delete_first,
            hasDetailedDiff=True,
            detailedDiff={
                path: provider_pb2.PropertyDiff(kind=kind + "_REPLACE" * (path in diff.replaces), inputDiff=True)  # type: ignore[arg-type]
                for path, kind in diff.paths.items()
            },
        )

    @_reporting
    def Create(self, request: Any) -> Any:
        id_, state = self._handler(request).create(_plain(request.properties), request.preview)
        return provider_pb2.CreateResponse(id="" if request.preview else id_, properties=_struct(state))

    @_reporting
    def Update(self, request: Any) -> Any:
        state = self._handler(request).update(_plain(request.olds), _plain(request.news), request.preview)
        return provider_pb2.UpdateResponse(properties=_struct(state))

    @_reporting
    def Read(self, request: Any) -> Any:
        if found := self._handler(request).read(request.id, _plain(request.inputs)):
            return provider_pb2.ReadResponse(id=request.id, inputs=_struct(found[0]), properties=_struct(found[1]))
        return provider_pb2.ReadResponse()

    @_reporting
    def Delete(self, request: Any) -> Any:
        self._handler(request).delete(request.id)
        return empty_pb2.Empty()


def serve(plugin: Plugin) -> None:
    """Serve on loopback until the engine ends, even if it is killed."""
    if len(sys.argv) < 2:
        sys.exit("This is a Pulumi plugin: `pulumi up` starts it.")
    engine = os.getppid()
    server = grpc.server(ThreadPoolExecutor(_WORKERS), options=[("grpc.max_receive_message_length", _MESSAGE_BYTES)])
    provider_pb2_grpc.add_ResourceProviderServicer_to_server(_Servicer(plugin), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    try:
        while os.getppid() == engine:
            time.sleep(0.1)
    finally:
        os._exit(0)
