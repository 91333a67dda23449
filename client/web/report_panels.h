#pragma once

#include <span>

#include "client/job_request.h"

// `logmill report` as data: each panel is a query, and together they are one graph of jobs.
namespace logmill {

struct Question {
  Text where = {};
  Text per = {};
  Text by = {};
  Text agg = {};
  Text sort = {};
  Text where_known = {};  // A further filter, for inputs that have its fields.
};

struct Panel {
  Text name;
  Text title;         // Empty for a job that only feeds others.
  Question question;  // What it answers, as a query of the logs.
  // If set, the job gets the same answer sooner, by asking `shortcut` of that panel's rows.
  Text from = {};
  Question shortcut = {};
};

std::span<const Panel> Panels();

// The jobs of the panels that an input with these fields can fill. The first gives the totals.
std::vector<JobRequest> ReportJobs(const JobRequest& report, const Names& offered);

// The options of the `logmill query` that gives the whole table of one of those jobs.
pb::JobOptions QueryOf(const Panel& panel, const pb::JobOptions& report, const pb::JobOptions& job);

}  // namespace logmill
