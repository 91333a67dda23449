#include "tests/fuzz/run_job.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    if (size > 0) logmill::Fuzz({data, size});
  } catch (const logmill::Error&) {  // A refusal is a right answer to bad input.
  }
  return 0;
}
