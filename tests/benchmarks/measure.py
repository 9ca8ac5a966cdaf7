"""The cost of one command, with all the processes it starts."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    """The peak of the summed resident memory, which counts shared pages once for each process."""


class _Watcher(threading.Thread):
    """Samples a process tree. The system's own accounts miss workers that nobody waits for."""

    def __init__(self, process):
        super().__init__()
        self.process, self.done = process, threading.Event()
        self.peak, self.cpu = 0, {}

    def run(self):
        while not self.done.wait(0.1):
            with contextlib.suppress(psutil.Error):
                tree = [self.process, *self.process.children(recursive=True)]
                self.cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in tree}
                self.peak = max(self.peak, sum(member.memory_info().rss for member in tree))


def measure(folder, *command):
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        watcher = _Watcher(psutil.Process(process.pid))
        watcher.start()
        status = process.wait()
        seconds = time.perf_counter() - start
        watcher.done.set()
        watcher.join()
        if status:
            log.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{log.read()[-3000:]}")
    return Cost(seconds, sum(watcher.cpu.values()), watcher.peak / 1e6)
