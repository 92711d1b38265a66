"""The service on simulated text: cost per system at ten times the usual size, and pages under load. Linux only.

.venv/bin/python benchmarks/service_scale.py [size] [load] [huge]
"""

import itertools
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from simulated import Text, run_parts, service
from support import programs
from support.api import table

READERS, SECONDS = 20, 40
# The overview is left out: it shows every test set, so after an upload it waits for new results.
PAGES = ["/leaderboard", "/comparison", "/verdict", "/accuracy", "/human"]


def cost_per_system(segments, systems):
    text = Text(segments)
    with service() as (server, api):
        before, path = programs.usage(server.process.pid), text.upload(api)
        for n in range(systems):
            api.outputs(path, **{f"s{n}": text.output(0.2 + n / systems / 5)})
        programs.eventually(lambda: api.send("GET", f"{path}/leaderboard", wait=100).status_code == 200, 3000)
        seconds, memory = np.subtract(programs.usage(server.process.pid), before)
    print(f"{segments:,} segments, {systems} systems: {seconds / systems:.2f} s, {memory / systems / 1e6:.1f} MB each")
    return np.array([seconds, memory]) / systems


def size():
    time_ratio, memory_ratio = cost_per_system(20_000, 100) / cost_per_system(2_000, 10)
    print(f"per system: {time_ratio:.1f}x the processor time, {memory_ratio:.1f}x the added memory")
    return max(time_ratio, memory_ratio) <= 11


def load():
    """Each reader asks for a page every second, and an output arrives on another test set every two."""
    text = Text(2_000)
    with service() as (_, api):
        path, other = text.upload(api), text.upload(api, "other")
        api.outputs(path, **{f"s{n}": text.output(0.2 + n / 50) for n in range(10)})
        rows = [(f"s{n}", line, text.random.randint(40, 90) - n) for n in range(10) for line in range(1, 301)]
        api.ok("POST", f"{path}/judgements", table("system,segment,score", rows))
        query = {"test_set": "t", "baseline": "s1", "candidate": "s0"}
        for page in PAGES:
            programs.eventually(lambda page=page: "data-pending" not in api.html(page, **query).text)
        outputs, stop = [text.output() for _ in range(SECONDS // 2)], threading.Event()

        def read(reader):
            times = []
            with httpx.Client(trust_env=False, timeout=60) as client:
                pause = random.Random(reader)
                for page in itertools.islice(itertools.cycle(PAGES), reader, None):
                    if stop.wait(pause.uniform(0.5, 1.5)):
                        break
                    start = time.perf_counter()
                    client.get(api.pages + page, params=query).raise_for_status()
                    times.append((page, time.perf_counter() - start))
            return times

        with ThreadPoolExecutor(READERS) as pool:
            readers = pool.map(read, range(READERS))
            for n, output in enumerate(outputs):
                due = time.monotonic() + 2
                api.outputs(other, **{f"new{n}": output})
                time.sleep(max(0, due - time.monotonic()))
            stop.set()
            times = [each for own in readers for each in own]
    for page in PAGES:
        print(f"  {page:12} {1000 * np.percentile([t for p, t in times if p == page], 95):.0f} ms")
    median, high = 1000 * np.percentile([seconds for _, seconds in times], [50, 95])
    print(f"{len(times)} pages for {READERS} readers: median {median:.0f} ms, 95th percentile {high:.0f} ms")
    return high <= 200


def huge():
    """One segment at the limit of 100,000 characters, against 2,000 usual ones."""
    with service() as (_, api):
        took = []
        for name, text in (("usual", Text(2_000)), ("huge", Text(1))):
            if name == "huge":
                text.reference = [text.draw(13_500)]
            start, path = time.perf_counter(), text.upload(api, name)
            api.outputs(path, a=text.output(), b=text.output())
            api.get(f"{path}/leaderboard", metrics="chrf,bleu,chrf++,ter,character")
            api.get(f"{path}/segments", baseline="a", candidate="b")
            took.append(time.perf_counter() - start)
    print(
        f"five metrics and the explorer: {took[1]:.1f} s for a huge segment, {took[1] / took[0]:.1f}x a usual test set"
    )
    return took[1] < 10 * took[0]


if __name__ == "__main__":
    run_parts(size, load, huge)
