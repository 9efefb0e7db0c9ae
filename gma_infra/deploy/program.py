"""The Pulumi program.

A program that ends early with success deletes all that it did not declare, and one that fails deletes nothing.
So every way out of here but the last line is a failure.
"""

from __future__ import annotations

import asyncio
import os
import signal
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn, TypeVar

import pulumi
from pulumi.runtime.config import CONFIG, get_config_env, get_config_secret_keys_env

from gma_infra.deploy import sdk
from gma_infra.deploy.preflight import admit, plugin_run
from gma_infra.deploy.resources import AspectComponent, acl_resource
from gma_infra.findings import Failure
from gma_infra.live.orders import MANIFEST_STORED, Orders
from gma_infra.live.stack import LiveStack
from gma_infra.render.terminal import findings_text, uncoloured

T = TypeVar("T")
AT_ONCE = 16  # aspects; the SDK's cost grows with the square of the outputs that are pending
_FAILED_AND_SAID_WHY = 32  # the exit code that the language host gives a program that raised


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: _fail())
    pulumi.run(_program)


def _fail() -> NoReturn:
    """Leave at once: on its way out the SDK would print a traceback for each resource that is pending."""
    os._exit(_FAILED_AND_SAID_WHY)


async def _program() -> None:
    sdk.tune()
    config = get_config_env() | CONFIG.get()
    try:
        await _deploy(LiveStack(Path(), pulumi.get_stack(), config, get_config_secret_keys_env()))
    except Failure as failure:
        pulumi.log.error("\n" + uncoloured(findings_text(failure.findings)))
        _fail()
    except pulumi.RunError:  # the engine has stopped, and has given its reason
        _fail()


async def _deploy(stack: LiveStack) -> None:
    orders = Orders.received()
    standing = await admit(stack, orders)
    if orders.manifest_only:
        pulumi.log.error(MANIFEST_STORED)
        _fail()
    admission, subjects = standing.admission, standing.observed.registry.subjects
    claims = {topic.name: topic for aspect in admission.kept for topic in aspect.topics}
    components = [AspectComponent(aspect) for aspect in standing.plan.all_aspects if aspect.topics[0].name in claims]

    def in_registry(part: AspectComponent) -> list[pulumi.Resource]:
        fields = standing.review.fields.get(part.aspect.key, ())
        return [part.subject(topic, subjects.get(topic.subject), fields) for topic in part.aspect.topics]

    await _declare(components, in_registry)
    run = await plugin_run()
    if run["failedSubjects"]:  # under --continue-on-error, the engine would go on to grant and to delete
        _fail()
    may_import = run["checkedSubjects"] == len(claims)  # under --target, an import would corrupt the state

    def on_cluster(part: AspectComponent) -> list[pulumi.Resource]:
        topics = [
            part.topic(topic, may_import and claims[topic.name].exists, bool(admission.set_by_hand(claims[topic.name])))
            for topic in part.aspect.topics
        ]
        return topics + [acl_resource(acl, part) for acl in part.aspect.acls]

    await _declare(components, on_cluster)
    await _declare(sorted(standing.plan.service_acls), lambda acl: [acl_resource(acl)], AT_ONCE * 10)


async def _declare(items: Iterable[T], declare: Callable[[T], list[pulumi.Resource]], at_once: int = AT_ONCE) -> None:
    pending = iter(items)

    async def work() -> None:
        for item in pending:
            for resource in declare(item):
                await resource.urn.future()

    await asyncio.gather(*(work() for _ in range(at_once)))
