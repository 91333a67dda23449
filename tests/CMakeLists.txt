add_executable(logmill-generate bench/generate.cc)
target_link_libraries(logmill-generate PRIVATE common warnings)

add_executable(logmill-sample sample/site.cc)
target_link_libraries(logmill-sample PRIVATE common warnings)

add_executable(logmill-simulate simulation/main.cc simulation/world.cc)
target_link_libraries(logmill-simulate PRIVATE scheduling warnings)

add_executable(logmill-simulate-store simulation/store/main.cc simulation/store/store_world.cc)
target_link_libraries(logmill-simulate-store PRIVATE master warnings)

find_package(GTest REQUIRED CONFIG)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cc)
add_executable(logmill-unit-tests ${unit_tests})
target_link_libraries(logmill-unit-tests PRIVATE master worker GTest::gmock GTest::gtest_main warnings)

# Always compiled, so that they cannot rot; linked only where libFuzzer is.
add_custom_target(fuzzers)
add_library(fuzz-entry OBJECT fuzz/entry.cc)
target_link_libraries(fuzz-entry PRIVATE engine warnings)
foreach(name lines formats expressions plans partials)
  add_library(fuzz-${name}-code OBJECT fuzz/${name}.cc)
  target_link_libraries(fuzz-${name}-code PUBLIC scheduling PRIVATE warnings)
  if(LOGMILL_SANITIZE MATCHES fuzzer)
    add_executable(fuzz-${name})
    target_link_libraries(fuzz-${name} PRIVATE fuzz-${name}-code fuzz-entry -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${name})
  endif()
endforeach()
