"""A bare async Pulumi program that declares the same resources as ours, from a list, with no checks of its own."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pulumi
import pulumi_kafka


def declare(entry, parent=None):
    name, inputs = entry["urn"].split("::", 3)[3], entry.get("inputs", {})
    options = pulumi.ResourceOptions(parent=parent, protect=entry.get("protect"))
    if entry["type"] == "gma:index:Subject":
        return pulumi.CustomResource(entry["type"], name, inputs, options)
    arguments = {"".join(f"_{c.lower()}" if c.isupper() else c for c in key): value for key, value in inputs.items()}
    return (pulumi_kafka.Topic if entry["type"].endswith("Topic") else pulumi_kafka.Acl)(
        name, **arguments, opts=options
    )


async def main():
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
    children = {}
    for entry in json.loads(Path("resources.json").read_text()):
        children.setdefault(entry["parent"], []).append(entry)
    pending = iter(children.items())

    async def work():
        for urn, entries in pending:
            is_aspect = "::gma:index:Aspect::" in urn
            parent = pulumi.ComponentResource("gma:index:Aspect", urn.split("::", 3)[3]) if is_aspect else None
            for resource in [declare(entry, parent) for entry in entries]:
                await resource.urn.future()

    await asyncio.gather(*(work() for _ in range(16)))


pulumi.run(main)
