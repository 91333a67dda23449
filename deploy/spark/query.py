#!/usr/bin/env python3
"""Runs `logmill query` on a Spark cluster, over any files that Spark can read.

usage: spark-submit [SPARK OPTIONS] query.py INPUT... [OPTIONS OF logmill query]

It needs `logmill` on this machine's PATH, or in $LOGMILL, and sends it to the executors. Each split
goes through `logmill map`, each shuffle partition through `logmill reduce --partial`, and what is
left through one `logmill reduce` here, which prints the rows, the rejected lines or the failure.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from typing import IO, List

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

SPLIT_SIZE = 128 << 20
# Every byte is one character in it, so text that is not UTF-8 passes through the JVM unharmed.
BYTES = "ISO-8859-1"

# Status 1 is bad input, which logmill has passed on in its output. Another try would not help.
MAP = """
IFS= read -r mapreduce_map_input_file; IFS= read -r mapreduce_map_input_start
export mapreduce_map_input_file mapreduce_map_input_start
{logmill} map {options}; status=$?; cat >/dev/null; ((status <= 1))
"""
# Its lines are joined into long ones, as Python is slow to fetch many. None holds a space.
REDUCE = """
{logmill} reduce --partial {options} | tr '\\n' ' ' | fold -b -w 4000000
status=("${{PIPESTATUS[@]}}"); cat >/dev/null; ((status[0] <= 1 && status[1] + status[2] == 0))
"""


def shell_word(text: str) -> str:
    """In ASCII, since the JVM would encode anything else by the executor's locale."""
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(text)) + "'"


def piped(spark: SparkSession, lines: DataFrame, script: str) -> DataFrame:
    """Pipes each partition through bash. It stays in the JVM, where it costs a fraction."""
    strings = spark._jvm.org.apache.spark.sql.Encoders.STRING()
    source = getattr(lines._jdf, "as")(strings).toJavaRDD()
    output = source.pipe(["bash", "-c", script], {}, False, 1 << 16, BYTES)
    return DataFrame(spark._jsparkSession.createDataset(output.rdd(), strings).toDF(), spark)


def splits(spark: SparkSession, inputs: List[str]) -> DataFrame:
    """One split of one file in each partition, after two lines that say which."""
    size = spark.conf.get("spark.logmill.splitSize", str(SPLIT_SIZE))
    spark.conf.set("spark.sql.files.maxPartitionBytes", size)
    spark.conf.set("spark.sql.files.openCostInBytes", size)
    lines = spark.read.text(inputs, lineSep="\n", recursiveFileLookup=True)
    line = sql.decode(sql.col("value").cast("binary"), BYTES)
    origin = [sql.input_file_name(), sql.expr("input_file_block_start()").cast("string")]
    is_first = sql.monotonically_increasing_id() % (1 << 33) == 0
    return lines.select(sql.when(is_first, sql.concat_ws("\n", *origin, line)).otherwise(line))


def partial_result(
    spark: SparkSession, logmill: str, inputs: List[str], options: List[str]
) -> DataFrame:
    spark.sparkContext.addFile(logmill)
    shipped = shell_word("./" + os.path.basename(logmill))
    # In local mode, Spark puts no copy where its tasks run.
    program = f'"$([[ -f {shipped} ]] && echo {shipped} || echo {shell_word(logmill)})"'
    given = {option.split("=")[0] for option in options}
    for option, value in [
        ("--threads", spark.conf.get("spark.task.cpus", "1")),
        ("--memory", "256M"),
    ]:
        options = options if option in given else [*options, f"{option}={value}"]
    words = {"logmill": program, "options": " ".join(map(shell_word, options))}

    states = piped(spark, splits(spark, inputs), MAP.format(**words))
    reducers = max(spark.sparkContext.defaultParallelism, 2)
    shuffled = states.repartition(reducers, sql.substring_index("value", "\t", 1))
    return piped(spark, shuffled, REDUCE.format(**words))


def run(
    spark: SparkSession, logmill: str, inputs: List[str], options: List[str], messages: IO[bytes]
) -> int:
    # A mistake in the options should cost no job.
    command = [logmill, "reduce", *options]
    status = subprocess.call([*command, "--partial"], stdin=subprocess.DEVNULL, stderr=messages)
    if status:
        return status
    last = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=messages)
    assert last.stdin
    try:
        chunks = partial_result(spark, logmill, inputs, options)
        for (chunk,) in chunks.toLocalIterator(prefetchPartitions=True):
            last.stdin.write(chunk.replace(" ", "\n").encode())
        last.stdin.close()
    except BrokenPipeError:
        pass  # It has said why.
    except BaseException:
        last.kill()  # Or it would print a part of the answer.
        raise
    return last.wait()


def main(arguments: List[str]) -> int:
    inputs = list(itertools.takewhile(lambda word: not word.startswith("-"), arguments))
    options = arguments[len(inputs) :]
    logmill = shutil.which(os.environ.get("LOGMILL", "logmill"))
    if not inputs or not logmill:
        print(__doc__, file=sys.stderr)
        return 2
    logmill = os.path.abspath(logmill)

    spark = SparkSession.builder.appName("logmill query").getOrCreate()
    try:
        with tempfile.TemporaryFile() as messages:
            status = run(spark, logmill, inputs, options, messages)
            # spark-submit would mix this process's standard error with the rows.
            messages.seek(0)
            spark._jvm.System.err.write(bytearray(messages.read()))
        return status
    finally:
        spark.stop()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
