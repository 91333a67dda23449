set(network certificates.cc credentials.cc daemon.cc http_server.cc metrics.cc rpc.cc)

logmill_library(common EXCEPT ${network} allocator.cc LINK lib::common)
target_include_directories(common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(common PUBLIC LOGMILL_VERSION="${PROJECT_VERSION}")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(checksum_avx2.cc PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

logmill_library(network ONLY ${network} LINK common services lib::spdlog)

if(LOGMILL_SANITIZE STREQUAL thread)
  target_compile_options(network PUBLIC -Wno-tsan)  # GCC warns that it cannot model a fence in Asio.
endif()

add_library(allocator INTERFACE)
if(NOT LOGMILL_SANITIZE)  # Sanitizers bring their own.
  target_sources(allocator INTERFACE allocator.cc)
  target_link_libraries(allocator INTERFACE lib::jemalloc)
endif()
