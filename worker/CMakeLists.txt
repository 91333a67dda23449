# Running a task needs no network, so the embedded client uses it without the daemon.
logmill_library(running ONLY task_runner.cc LINK engine)
logmill_library(worker EXCEPT task_runner.cc LINK running network store)
