# The scheduling has no I/O, so the embedded client and the tests use it without gRPC.
set(scheduling activity.cc coordinator.cc planner.cc scheduler.cc task_graph.cc)
logmill_library(scheduling ONLY ${scheduling} LINK engine)
logmill_library(master EXCEPT ${scheduling} LINK scheduling network store)
