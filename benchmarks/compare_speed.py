"""`toship compare` against sacreBLEU's command, as whole processes on WMT22 de-en.

.venv/bin/python benchmarks/compare_speed.py
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.data import public
from support.programs import TOSHIP


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    folder = public("wmt22/txt")
    reference, outputs = (
        next(folder.glob("references/*.de-en.ref.A.*")),
        sorted(folder.glob("system-outputs/*.de-en.*")),
    )
    ours = TOSHIP, "compare", "--lang", "de-en", "--reference", reference, "--metrics", "bleu,chrf,ter", *outputs
    peer = TOSHIP.with_name("sacrebleu"), reference, "-l", "de-en", "-m", "bleu", "chrf", "ter", "-f", "text"
    our_time = statistics.median(seconds(*ours) for _ in range(3))
    peer_time = seconds(*peer, "--paired-ar", "--paired-jobs", "2", "-i", *outputs)
    starting = statistics.median(seconds(TOSHIP, "--help") for _ in range(9))
    print(
        f"toship: {our_time:.2f} s; sacreBLEU: {peer_time:.1f} s; {peer_time / our_time:.1f}x; --help: {starting:.2f} s"
    )
    sys.exit(peer_time < 40 * our_time or starting >= 0.3)


if __name__ == "__main__":
    main()
