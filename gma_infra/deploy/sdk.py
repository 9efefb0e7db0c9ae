"""Makes the Pulumi SDK cheaper for thousands of resources. Its version is pinned, as this reaches into it."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import pulumi.log
import pulumi.runtime.resource
from pulumi.runtime.proto import source_pb2

_THREADS = 256


def tune() -> None:
    # Each pending resource holds a thread, and an old language host provides only a few.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    # It sends the engine some ten debug lines for each resource, waiting for each, whether or not they are shown.
    pulumi.log.debug = lambda *_, **__: None
    # It stores a Python stack with each resource: always the same one, and larger than most resources.
    pulumi.runtime.resource._get_stack_trace = source_pb2.StackTrace
    gc.set_threshold(50_000)
