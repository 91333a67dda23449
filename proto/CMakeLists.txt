# Messages and services are apart, so that the engine and the scheduler need no gRPC.
function(proto_library target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "SERVICES" "" "FILES;LINK")
  file(GLOB all_protos CONFIGURE_DEPENDS *.proto)
  add_library(${target} STATIC)
  foreach(name ${ARG_FILES})
    if(ARG_SERVICES)
      set(stem ${name}.grpc.pb)
      set(flags --grpc_out=${PROJECT_BINARY_DIR} --plugin=protoc-gen-grpc=${GRPC_PLUGIN})
    else()
      set(stem ${name}.pb)
      set(flags --cpp_out=${PROJECT_BINARY_DIR})
    endif()
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND ${PROTOC} -I ${PROJECT_SOURCE_DIR} ${flags} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
      DEPENDS ${all_protos})
    target_sources(${target} PRIVATE ${stem}.cc)
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
  target_link_libraries(${target} PUBLIC ${ARG_LINK})
endfunction()

proto_library(messages FILES plan task status store master worker LINK lib::protobuf)
proto_library(services SERVICES FILES master worker LINK messages lib::grpc)
