"""Jobs that are hard on memory. Each checks its answer, and returns its peak in MiB.

The tests run them at scale 1, and `./dev timings memory` also at scale 10.
"""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from harness import Cluster, generated_log, line, measured, mebibytes, write

LIMIT = ["--memory", "64M"]
START_OF_2000 = 946_684_800


@contextlib.contextmanager
def scratch_folder():
    """The inputs take gigabytes, so they go as soon as their job is done."""
    with tempfile.TemporaryDirectory(dir=".") as folder, contextlib.chdir(folder):
        yield


def sequence(form, *bounds):
    with open("a.txt", "wb") as file:
        subprocess.run(["seq", "-f", form, *map(str, bounds)], stdout=file, check=True)
    return ["a.txt", "--delimiter", " ", *LIMIT]


def minutes(count):
    last = START_OF_2000 + 60 * (count - 1)
    periods = ["--time", "c0", "--time-format", "%s", "--per", "minute"]
    return [*sequence("%.0f /a", START_OF_2000, 60, last), *periods]


def count_rows(folder):
    return int(subprocess.check_output(["wc", "-l", f"{folder}/part-r-00000"]).split()[0])


def top_of_each_minute(scale):
    """`hits --per minute --top 1` over 2.6 million periods"""
    _, peak = measured(
        "hits", *minutes(2_600_000 * scale), "--url", "c1", "--top", "1", "-o", "out"
    )
    assert count_rows("out") == 2_600_000 * scale
    return peak


def chart_of_minutes(scale):
    """`--plot` of those periods"""
    _, peak = measured("query", *minutes(2_600_000 * scale), "--plot", "a.svg", "-o", "out")
    assert count_rows("out") == 2_600_000 * scale and os.path.getsize("a.svg") < 1e6
    return peak


def chart_of_values(scale):
    """`--plot` of 12 million values"""
    values = sequence("%.0f", 12_000_000 * scale)
    _, peak = measured("query", *values, "--by", "number(c0)", "--plot", "a.svg", "-o", "out")
    assert count_rows("out") == 12_000_000 * scale and os.path.getsize("a.svg") < 1e6
    return peak


def long_urls(scale):
    """800 different URLs of 1 MiB"""
    with open("a.log", "w") as file:
        file.writelines(line(f"/{'x' * 1_048_000}{n}") + "\n" for n in range(800 * scale))
    _, peak = measured("hits", "a.log", *LIMIT, "-o", "out")
    assert count_rows("out") == 800 * scale
    return peak


def report(lines, *arguments):
    page, peak = measured("report", *arguments, "-o", "-")
    assert f'"counted":{lines},' in page
    return peak


def report_on_many_threads(scale):
    """`report` of 1 GB with 64 threads"""
    log = generated_log("a.log", "combined", 5_000_000 * scale, 500_000 * scale)
    return report(5_000_000 * scale, log, "--threads", "64", *LIMIT)


def report_on_workers(scale):
    """Each worker, during a `report` of 12 million different lines"""
    count = 12_000_000 * scale
    sequence(line("/%.0f"), count)
    with Cluster(Path.cwd(), 2, [*LIMIT, "--allow", Path.cwd()]) as cluster:
        report(count, f"workers:{Path.cwd()}/a.txt", *LIMIT, *cluster.flags)
        return max(mebibytes(worker.process.pid, "VmHWM") for worker in cluster.workers.values())


def report_of_small_files(scale):
    """`report` of 50,000 small files"""
    for number in range(50_000 * scale):
        write(f"logs/{number // 1000}/{number}.log", [line(f"/{number}")])
    return report(50_000 * scale, "logs", *LIMIT)


def thousand_jobs(scale):
    """A file of 1,000 jobs"""
    log = generated_log("a.log", "combined", 20_000 * scale, 2000 * scale)
    job = '[jobs.j{0}]\ninput = "{1}"\nby = "url"\nwhere = "status != {0}000"\n'
    write("jobs.toml", "".join(job.format(number, log) for number in range(1, 1001)))
    _, peak = measured("run", "jobs.toml", *LIMIT, "-o", "out")
    urls = {row.split()[6] for row in log.read_text().splitlines()}
    assert count_rows("out/j1") == count_rows("out/j1000") == len(urls)
    return peak


def long_filter(scale):
    """A filter of 10,000 `or` terms"""
    terms = 10_000 * scale
    write("a.log", [line(f"/{n}") for n in range(0, 4 * terms, 2 * scale)])
    where = " or ".join(f'url = "/{n}"' for n in range(terms))
    write("jobs.toml", f"[jobs.a]\ninput = 'a.log'\nwhere = '{where}'\n")
    output, peak = measured("run", "jobs.toml", *LIMIT)
    assert output == "5000\n"
    return peak


JOBS = [
    top_of_each_minute,
    chart_of_minutes,
    chart_of_values,
    long_urls,
    report_on_many_threads,
    report_on_workers,
    report_of_small_files,
    thousand_jobs,
    long_filter,
]
