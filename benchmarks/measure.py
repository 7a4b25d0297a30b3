"""Time one side of one job in this process, and print the figures as JSON."""

import json
import resource
import sys
import time

from benchmarks.jobs import all_jobs


def peak_megabytes():
    who = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(one).ru_maxrss for one in who)
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(job, side, rows):
    data = job.make(rows)
    times = []
    # The first call pays for imports; a call that takes long is not worth repeating.
    while not times or (len(times) < 6 and sum(times[1:]) < 2 and times[0] < 30):
        start = time.perf_counter()
        answer = None  # Frees the last result, which would count as peak memory.
        answer = getattr(job, side)(data)
        seconds = time.perf_counter() - start
        if side == "peer" and job.peer_times_itself:
            seconds, answer = answer
        times.append(seconds)
    return {
        "first": times[0],
        "warm": min(times),
        "peak": peak_megabytes(),
        "answer": answer if job.same_answer else None,
    }


if __name__ == "__main__":
    name, side, rows = sys.argv[1:]
    print(json.dumps(measure(all_jobs()[name], side, int(rows))))
