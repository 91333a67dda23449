// What each command does. They return the exit status, or throw.
#pragma once

#include "client/command.h"

namespace logmill {

int Analyse(const Command& command);  // hits, pvuv, visits, words, query and run.
int GiveResult(const Command& command);
int Inspect(const Command& command);

int ListJobs(const Command& command);
int ListWorkers(const Command& command);
int ShowStatus(const Command& command);
int CancelSubmission(const Command& command);
int MakeCerts(const Command& command);

}  // namespace logmill
