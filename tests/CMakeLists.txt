add_executable(logmill-generate bench/generate.cc)
target_link_libraries(logmill-generate PRIVATE common warnings)
