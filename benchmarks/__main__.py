"""Time everything that users call beside its peer, and print a Markdown table."""

import argparse
import json
import os
import subprocess
import sys

from benchmarks.jobs import all_jobs

THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
COLUMNS = "job|rows|first call, s|warm, s|peak, MB|peer|its s|its MB|ratio"


def run(job, side, rows):
    command = [sys.executable, "-m", "benchmarks.measure", job.name, side, str(rows)]
    env = os.environ | dict.fromkeys(THREAD_LIMITS, "1")
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def compare(job, rows):
    ours = run(job, "ours", rows)
    cells = [job.name, f"{rows:,}", f"{ours['first']:.3g}", f"{ours['warm']:.3g}"]
    cells.append(f"{ours['peak']:.0f}")
    if job.peer is None:
        return [*cells, "none", "", "", ""]
    peer_rows = min(rows, job.peer_rows or rows)
    peer = run(job, "peer", peer_rows)
    if ours["answer"] != peer["answer"]:
        sys.exit(f"{job.name}: we found {ours['answer']}, the peer {peer['answer']}")
    seconds = peer["warm"]
    if peer_rows < rows:  # What the peer takes for a few rows is not scaled up.
        few = peer_rows // 10
        per_row = (seconds - run(job, "peer", few)["warm"]) / (peer_rows - few)
        seconds += per_row * (rows - peer_rows)
    ratio = seconds / ours["warm"]
    if rows == job.usual and ratio < job.target:
        print(f"{job.name} misses its aim of {job.target:.3g}.", file=sys.stderr)
    return [
        *cells,
        job.peer_name,
        f"{seconds:.3g}" + ("" if peer_rows == rows else "†"),
        f"{peer['peak']:.0f}" if peer_rows == rows else "",
        f"{ratio:.3g}" if ratio < 1000 else f"{ratio:,.0f}",
    ]


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="only jobs whose name holds one")
    parser.add_argument("--usual", action="store_true", help="only the usual size")
    parser.add_argument("--folder", help="where the published tables are")
    options = parser.parse_args()
    if options.folder:
        os.environ["PUBLISHED_TABLES"] = options.folder
    print("|", COLUMNS.replace("|", " | "), "|\n" + "|---" * 9 + "|")
    for name, job in all_jobs().items():
        if job.needs_folder and not options.folder:
            continue
        if any(word.lower() in name.lower() for word in options.words or [""]):
            for rows in [job.usual] if options.usual else job.all_sizes:
                print("|", " | ".join(compare(job, rows)), "|", flush=True)
    print("\n† Timed on fewer rows and scaled up.")


main()
