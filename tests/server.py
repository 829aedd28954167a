"""`ptosim serve` as a subprocess on free ports."""

import os
import re
import subprocess
import sys
from pathlib import Path


class Server:
    def __init__(self, *flags, stderr=None, python=sys.executable, **environment):
        ptosim = Path(python).with_name("ptosim")
        command = [ptosim, "serve", "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0", *flags]
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            env=os.environ | {"PTOSIM_STORE": "memory"} | environment,
        )
        line = self.process.stdout.readline()
        found = re.search(r"(https?://(\S+)) and gRPC at (\S+)", line)
        assert found, f"the server did not start: {line!r}"
        self.url, self.http, self.grpc = found.groups()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(40)
        finally:
            self.process.kill()
            self.process.stdout.close()


def workers_of(server):
    supervisor = server.process.pid
    children = proc(supervisor, f"task/{supervisor}/children").split()
    return {int(child) for child in children if "spawn_main" in proc(child, "cmdline")}


def proc(process, name):
    """One of a process's files in /proc, or nothing if it has gone."""
    try:
        return Path(f"/proc/{process}/{name}").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""
