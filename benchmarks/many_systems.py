"""A test set of 1,000 simulated segments with ever more systems. Linux only.

.venv/bin/python benchmarks/many_systems.py [growth] [holm] [waiting] [thousand]
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from simulated import Text, run_parts, seconds_for, service
from support import programs

BOARD = "/test-sets/t/leaderboard"
CLIENTS = 50


class Checkpoints:
    """Uploads outputs whose quality varies by a few points of chrF, so that many pairs differ clearly."""

    def __init__(self, api):
        self.api, self.text, self.count = api, Text(1_000), 0
        self.path = self.text.upload(api)

    def next_output(self):
        self.count += 1
        return {f"step{self.count}": self.text.output(self.text.random.uniform(0.25, 0.35))}

    def fill(self, systems):
        while self.count < systems:
            self.api.outputs(self.path, **self.next_output())

    def tested(self, **query):
        asked = {"metrics": "chrf", "pairs_top": 0, "wait": 100} | query
        programs.eventually(lambda: self.api.send("GET", BOARD, **asked).status_code == 200, 7_200)

    def cost_of_system(self, number):
        """Seconds from its upload until all its pairs are tested."""
        self.fill(number - 1)
        self.tested()
        output = self.next_output()
        return seconds_for(self.api.outputs, self.path, **output) + seconds_for(self.tested)

    def page_size(self):
        page = self.api.html("/leaderboard", metrics="chrf")
        assert "data-pending" not in page.text
        return len(page.content)


def processor_seconds(server, work, *arguments, **options):
    before = programs.usage(server.process.pid)[0]
    work(*arguments, **options)
    return programs.usage(server.process.pid)[0] - before


def growth():
    with service() as (_, api):
        run = Checkpoints(api)
        early, late, size = run.cost_of_system(21), run.cost_of_system(201), run.page_size()
    print(f"the 201st system: {late:.1f} s, {late / early:.1f}x the 21st; its page has {size / 1e6:.2f} MB")
    return late <= 15 * early and size < 1e6


def holm():
    with service() as (server, api):
        run = Checkpoints(api)
        run.fill(200)
        run.tested(metrics="bleu")  # by when chrF has been counted too
        plain, corrected = (processor_seconds(server, run.tested, correction=each) for each in ("none", "holm"))
    print(f"Holm on 200 systems: {corrected:.0f} s of processor time, {corrected / plain:.1f}x that of no correction")
    return corrected <= 10 * plain


def waiting():
    """The real work is the workers'. What the server spends meanwhile is the cost of waiting."""
    with service() as (server, api), ThreadPoolExecutor(CLIENTS) as pool:
        run = Checkpoints(api)
        run.fill(200)
        run.tested(metrics="bleu")
        processes = programs.family(server.process.pid)
        before = [programs.usage(each)[0] for each in processes]
        list(pool.map(lambda _: run.tested(), range(CLIENTS)))
        total, *workers = (programs.usage(each)[0] - earlier for each, earlier in zip(processes, before, strict=True))
    print(
        f"{CLIENTS} clients that wait for one leaderboard: {total / sum(workers):.2f}x the {sum(workers):.0f} s of work"
    )
    return total <= 1.25 * sum(workers)


def thousand():
    with service() as (_, api):
        run = Checkpoints(api)
        run.fill(1_000)
        first = seconds_for(run.tested)
        best = run.text.output(0.1)

        def read():
            api.outputs(run.path, newest=best)
            for page in ("", "/leaderboard"):
                programs.eventually(lambda page=page: "newest" in api.html(page).text)

        readable = seconds_for(read)
        tested, size = readable + seconds_for(run.tested), run.page_size()
    print(f"all pairs of 1,000 systems: {first:.0f} s; the 1,001st system's: {tested:.1f} s, or 1/{first / tested:.0f}")
    print(f"it is on the overview and the leaderboard after {readable:.1f} s; the page has {size / 1e6:.2f} MB")
    return readable <= 10 and size < 1e6


if __name__ == "__main__":
    run_parts(growth, holm, waiting, thousand)
