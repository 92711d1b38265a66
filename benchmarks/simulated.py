"""What the benchmarks of the service share: simulated text and ratings, and a server that has finished starting."""

import itertools
import random
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from support import programs
from support.api import Api


class Text:
    """Words of Zipf's frequencies, in segments about as long as WMT22's."""

    def __init__(self, segments):
        self.random = random.Random(0)
        self.words = [
            "".join(self.random.choices("aeioubdgklmnprst", k=self.random.randint(2, 9))) for _ in range(9000)
        ]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.reference = [self.draw(self.random.randint(5, 30)) for _ in range(segments)]

    def draw(self, count):
        return self.random.choices(self.words, cum_weights=self.weights, k=count)

    def output(self, rate=0.3):
        chance = self.random.random
        return [" ".join(self.draw(1)[0] if chance() < rate else word for word in line) for line in self.reference]

    def upload(self, api, name="t"):
        documents = [f"d{line // 10}" for line in range(len(self.reference))]
        return api.test_set(name, self.output(1), [self.output(0)], documents)


def ratings(rows):
    """A CSV of 20 systems and 301 raters, in which no two rows have the same system and segment."""
    lines = (b"s%d,%d,a%d,%d\n" % (n % 20, n // 20, n % 301, n % 101) for n in range(rows))
    return b"system,segment,annotator,score\n" + b"".join(lines)


def warm_up(server):
    """Has the workers load their kernels."""
    warm = Api(server.url, "warm").created()
    path = Text(50).upload(warm)
    warm.outputs(path, **{f"s{n}": Text(50).output(n / 20) for n in range(20)})
    warm.get(f"{path}/leaderboard", metrics="chrf,bleu,ter,character")


@contextmanager
def service(**settings):
    with tempfile.TemporaryDirectory() as data, programs.server(Path(data), workers=2, **settings) as server:
        warm_up(server)
        yield server, Api(server.url, "p").created()


@contextmanager
def capped_service():
    """The server and its one worker can each address 4 GB."""
    command = "prlimit", f"--as={4 * 10**9}", programs.TOSHIP, "serve"
    with tempfile.TemporaryDirectory() as data, programs.server(Path(data), command) as server:
        yield server, Api(server.url, "p").created()


def seconds_for(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def run_parts(*parts):
    """Runs those that the command line names, or all. Each returns whether it met its target."""
    if unknown := set(sys.argv[1:]) - {part.__name__ for part in parts}:
        sys.exit(f"There is no part named {', '.join(sorted(unknown))}.")
    met = [part() for part in parts if part.__name__ in sys.argv or len(sys.argv) == 1]
    sys.exit(not all(met))
