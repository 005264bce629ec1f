# What the wheel holds: the module, and the tools and the linker in one program. Both take
# from LLVM's and MLIR's static libraries what they use, which is far less than the shared ones.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX no-exceptions)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

get_property(libraries GLOBAL PROPERTY QUANT_OPT_LIBRARIES)
list(APPEND libraries QuantOptClientSupport)
file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a)

function(add_to_wheel target)
  foreach(library ${libraries} ${ARGN})
    add_dependencies(${target} ${library})
    target_link_libraries(${target} PRIVATE $<TARGET_FILE:${library}>)
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${target} PRIVATE ${archives} fmt::fmt ${Protobuf_LIBRARY}
    ${ONNX_LIBRARY} ${ONNX_PROTO_LIBRARY} ${PTHREADPOOL_LIBRARY} ZLIB::ZLIB ${ZSTD_LIBRARY})
  # lld finds a symbol in any archive, whatever their order. No symbol of LLVM is exported,
  # since a process may have another LLVM.
  target_link_options(${target} PRIVATE --ld-path=${LLVM_TOOLS_BINARY_DIR}/ld.lld
    LINKER:--gc-sections,--exclude-libs,ALL,--strip-all)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  install(TARGETS ${target} DESTINATION quant_opt COMPONENT wheel EXCLUDE_FROM_ALL)
endfunction()

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS Module.cpp Network.cpp)
add_to_wheel(_core)

add_executable(quant-tools quant-tools.cpp)
target_compile_options(quant-tools PRIVATE --include=${CMAKE_CURRENT_SOURCE_DIR}/Tools.h)
foreach(tool Compile Opt Run Translate)
  string(TOLOWER quant-${tool}.cpp name)
  set(source ${PROJECT_SOURCE_DIR}/tools/${name})
  target_sources(quant-tools PRIVATE ${source})
  set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS main=run${tool})
endforeach()
foreach(library lldCommon lldELF lldWasm Polly PollyISL)
  target_link_libraries(quant-tools PRIVATE ${LLVM_LIBRARY_DIR}/lib${library}.a)
endforeach()
target_link_libraries(quant-tools PRIVATE ${MINIZIP_LIBRARY})
set_target_properties(quant-tools PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_to_wheel(quant-tools QuantOptToolSupport)

foreach(package libflatbuffers-dev libfmt-dev liblld-22-dev libminizip-dev libmlir-22-dev
    libonnx-dev libpolly-22-dev libprotobuf-dev libpthreadpool-dev libzstd-dev llvm-22-dev
    zlib1g-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION quant_opt/licenses RENAME ${package}.txt
    COMPONENT wheel EXCLUDE_FROM_ALL OPTIONAL)
endforeach()
file(GLOB licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION quant_opt/licenses
  COMPONENT wheel EXCLUDE_FROM_ALL OPTIONAL)
install(FILES ${licence} DESTINATION quant_opt/licenses RENAME nanobind.txt
  COMPONENT wheel EXCLUDE_FROM_ALL)
