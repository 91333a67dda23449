#include "tests/master/scenario.h"

namespace logmill {
namespace {

TEST(Scheduler, RunsADependentJobAfterItsSource) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a w1,w2,w2     => start map-0.1 on w1, start map-1.1 on w2
    finish map-0.1
    finish map-1.1        => start map-2.1 on w2
    finish map-2.1        => start reduce-0.1 on w1 <map-0.1 <map-1.1 <map-2.1
    finish reduce-0.1     => start map2-0.1 on w1 <reduce-0.1
    finish map2-0.1       => start reduce2-0.1 on w1 <map2-0.1
    finish reduce2-0.1    => a succeeded
  )");
}

TEST(Scheduler, RedoesTheFinishedMapsOfALostWorker) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a any,any      => start map-0.1 on w1, start map-1.1 on w2
    finish map-1.1
    silence w2 4          => start map-0.2 on w2
    silence w2 1          => w2 lost
    finish map-0.1        => start map-1.2 on w1
    finish map-1.2        => start reduce-0.1 on w1 <map-0.1 <map-1.2
  )");
}

TEST(Scheduler, IgnoresRepeatedAndLateReports) {
  Scenario::Play(R"(
    join w1
    submit a w1,w1        => start map-0.1 on w1
    join w1               => start map-1.1 on w1
    silence nobody 1
    finish map-0.1
    finish map-1.1        => start map-0.2 on w1
    finish map-1.1
    finish map-0.2        => start reduce-0.1 on w1 <map-0.2 <map-1.1
  )");
}

TEST(Scheduler, KeepsAResultWhoseWorkerIsLost) {
  Scenario::Play(R"(
    join w1
    submit a w1           => start map-0.1 on w1
    finish map-0.1        => start reduce-0.1 on w1 <map-0.1
    finish reduce-0.1     => start map2-0.1 on w1 <reduce-0.1
    join w2
    silence w1 5          => w1 lost, start map2-0.2 on w2 <reduce-0.1
  )");
}

TEST(Scheduler, RemakesOutputsThatCannotBeFetched) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a w2           => start map-0.1 on w2
    finish map-0.1        => start reduce-0.1 on w1 <map-0.1
    miss reduce-0.1 w2    => start map-0.2 on w2
    finish map-0.2        => start reduce-0.2 on w1 <map-0.2
  )");
}

TEST(Scheduler, FailsByNameWhenAWorkersOwnLogStaysAway) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a own:w2       => start map-0.1 on w2
    kill w2               => w2 lost
    silence w2 4
    silence w2 1          => a failed: the worker w2 is away
  )");
}

TEST(Scheduler, LooksForABlockElsewhereWhenItsHomesStayAway) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a w2           => start map-0.1 on w2
    kill w2               => w2 lost
    silence w2 5          => start map-0.2 on w1
  )");
}

TEST(Scheduler, RacesAStragglerAndCountsOnlyTheWinner) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a w1+w2,w1+w2  => start map-0.1 on w1, start map-1.1 on w2
    finish map-0.1
    silence nobody 1      => start map-1.2 on w1
    silence nobody 1
    finish map-1.2        => stop map-1.1, start reduce-0.1 on w1 <map-0.1 <map-1.2
    finish map-1.1
  )");
}

TEST(Scheduler, StopsATaskBeforeItHasKilledEveryWorker) {
  Scenario::Play(R"(
    join w1
    join w2
    join w3
    submit a any          => start map-0.1 on w1
    kill w1               => w1 lost
    silence nobody 1      => start map-0.2 on w2
    kill w2               => w2 lost, a failed: 2 workers died while they ran the same task
  )");
}

TEST(Scheduler, BlamesNoTaskForWorkersThatDieTogether) {
  Scenario::Play(R"(
    join w1
    join w2
    join w3
    submit a any          => start map-0.1 on w1
    kill w1               => w1 lost
    kill w2               => w2 lost
    silence nobody 1      => start map-0.2 on w3
  )");
}

TEST(Scheduler, TriesAFailedTaskOnAnotherWorker) {
  Scenario::Play(R"(
    join w1
    join w2
    submit a any          => start map-0.1 on w1
    fail map-0.1          => start map-0.2 on w2
  )");
}

TEST(Scheduler, GivesADrainingWorkerNoPartInLaterSubmissions) {
  Scenario::Play(R"(
    join w1
    submit a w1,w1        => start map-0.1 on w1
    drain w1
    submit b any
    finish map-0.1        => start map-1.1 on w1
    join w2               => start b:map-0.1 on w2
  )");
}

TEST(Scheduler, GivesATaskFourTries) {
  Scenario::Play(R"(
    join w1
    submit a w1           => start map-0.1 on w1
    fail map-0.1          => start map-0.2 on w1
    fail map-0.2          => start map-0.3 on w1
    fail map-0.3          => start map-0.4 on w1
    fail map-0.4          => a failed: disk full
  )");
}

TEST(Scheduler, FailsAtOnceOnBadInput) {
  Scenario::Play(R"(
    join w1 2
    submit a w1,w1        => start map-0.1 on w1, start map-1.1 on w1
    choke map-1.1         => stop map-0.1, a failed: bad input
    submit b w1           => start b:map-0.1 on w1
    finish b:map-0.1 refused => b failed: wrong format
  )");
}

TEST(Scheduler, LetsASmallSubmissionPassALargeOne) {
  Scenario::Play(R"(
    join w1 2
    submit a w1,w1,w1,w1  => start map-0.1 on w1, start map-1.1 on w1
    submit b w1
    finish map-0.1        => start b:map-0.1 on w1
    cancel b              => stop b:map-0.1, start map-2.1 on w1, b cancelled
  )");
}

}  // namespace
}  // namespace logmill
