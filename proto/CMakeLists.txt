find_package(Protobuf REQUIRED GLOBAL)  # gRPC's own file needs this first.
find_package(gRPC CONFIG REQUIRED GLOBAL)

set(service rankmask/v1/camera_service.proto)
add_library(rankmask_proto STATIC rankmask/v1/camera.proto rankmask/v1/result.proto ${service})
target_link_libraries(rankmask_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_include_directories(rankmask_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(rankmask_proto PRIVATE -w)
protobuf_generate(TARGET rankmask_proto LANGUAGE cpp)
protobuf_generate(TARGET rankmask_proto LANGUAGE grpc PROTOS ${service}
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
