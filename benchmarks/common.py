"""What the benchmarks share: timing, memory, real data and printing."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from rich.table import Table

from adnoun.core.console import results


def shared_data() -> Path:
    """The folder of real data. Without it, the benchmark ends here and says why."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        print("Skipped: this benchmark needs the real data in ../shared/data.")
        sys.exit(0)
    return folder


def best_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of some repeats."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def pinned(cores: int) -> list[str]:
    """The prefix that runs a command on this many cores."""
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]


@dataclass
class PeakMemory:
    """The largest resident size seen, in GB, of this process, of a JVM under it, and of one Python worker."""

    driver: float = 0.0
    jvm: float = 0.0
    worker: float = 0.0


@contextmanager
def peak_memory(pid: int | None = None) -> Iterator[PeakMemory]:
    """Watch this process, or the one with this id."""
    peak, done, driver = PeakMemory(), threading.Event(), psutil.Process(pid)

    def watch() -> None:
        while not done.wait(0.1):
            processes = []
            with suppress(psutil.Error):  # the driver may have ended
                processes = [driver, *driver.children(recursive=True)]
            for process in processes:
                with suppress(psutil.Error):
                    kind = "driver" if process == driver else "jvm" if process.name() == "java" else "worker"
                    setattr(peak, kind, max(getattr(peak, kind), process.memory_info().rss / 1e9))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, title=title, title_justify="left")
    for row in rows:
        table.add_row(
            *(f"{cell:.3g}" if isinstance(cell, float) and cell < 100 else _plain(cell) for cell in row)
        )
    results.print(table)


def _plain(cell: object) -> str:
    return f"{cell:,.0f}" if isinstance(cell, float) else str(cell)
