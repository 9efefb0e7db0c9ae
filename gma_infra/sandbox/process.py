"""A server that outlives the command that started it."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from gma_infra.findings import Unreachable, error

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 30


def free_ports(preferred: Sequence[int]) -> list[int]:
    """Each preferred port, or another where that is 0 or busy."""
    sockets = [socket.socket() for _ in preferred]
    for each, port in zip(sockets, preferred, strict=True):
        each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            each.bind((LOOPBACK, port))
        except OSError:
            each.bind((LOOPBACK, 0))
        each.listen()
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Server:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self._pid_file = folder / f"{name}.pid"
        self._mark = f"-Dgma.sandbox={folder / name}"
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        """Process ids are reused and folders are copied, so the process must also bear this server's mark."""
        if self._child and self._child.poll() is not None:
            return None
        try:
            pid = int(self._pid_file.read_text())
            if Path("/proc/self").exists():
                command = Path(f"/proc/{pid}/cmdline").read_bytes()
            else:
                command = subprocess.run(
                    ["ps", "-ww", "-o", "args=", "-p", str(pid)], capture_output=True, check=False
                ).stdout
        except (OSError, ValueError):
            return None
        return pid if self._child or os.fsencode(self._mark) in command else None

    def start(self, java: str, arguments: Sequence[str]) -> None:
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                [java, self._mark, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *arguments],
                cwd=self.log.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._pid_file.write_text(str(self._child.pid))

    def await_ready(self, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if not self.pid:
                raise self.failure("stopped while starting")
            if time.monotonic() > deadline:
                raise self.failure(f"did not answer within {START_SECONDS} s")
            time.sleep(0.1)

    def failure(self, what: str) -> Unreachable:
        text = self.log.read_text("utf-8", "replace")
        if "already in use" in text or "already bound" in text:
            what += ", because another program took its port"
        said = [line[:200] for line in text.splitlines() if line.strip() and not line.startswith("\t")][-3:]
        remedy = "Run `gma-infra sandbox up` again, or start afresh with `gma-infra sandbox down --wipe`."
        return Unreachable(
            error("sandbox", None, f"the {self.name} {what}; see {self.log}", "\n".join([*said, remedy]))
        )

    def stop(self) -> None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + STOP_SECONDS
            if pid := self.pid:
                with suppress(ProcessLookupError):
                    os.kill(pid, how)
            while self.pid and time.monotonic() < deadline:
                time.sleep(0.05)
        self._pid_file.unlink(missing_ok=True)
        self._child = None
