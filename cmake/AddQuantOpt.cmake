# Compile settings, and the functions that declare our libraries and tools.

# Generated code counts as system code, so that warnings and lint skip it.
include_directories(SYSTEM
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
  ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib)
# Headers in lib/ are shared between our libraries, and never installed.
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)

# Scales are derived in float32 step by step: a fused multiply-add in the
# compiler itself would change the bytes that models give.
add_compile_options(-Wall -Wextra -Wno-unused-parameter
  -Wno-missing-field-initializers -ffp-contract=off
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
if(QUANT_OPT_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()
if(QUANT_OPT_SANITIZERS)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link
    -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Parsing these headers is most of the time that a source file takes. They count
# as system code here; QGraph.h is linted through the examples, which use no PCH.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(QuantOptPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(QuantOptPrecompiled PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/Quant/IR/QuantTypes.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/Matchers.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <quant-opt/Dialect/QGraph.h>)
add_dependencies(QuantOptPrecompiled QuantOptIncGen)

# link_shared_library(TARGET LIBRARY...) takes imported targets or paths. An
# installed target names the versioned files, so that its users need neither
# their development packages nor their CMake packages.
function(link_shared_library target)
  foreach(library ${ARGN})
    set(file ${library})
    if(TARGET ${library})
      get_target_property(file ${library} LOCATION)
    endif()
    file(REAL_PATH ${file} file)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers)
    if(headers MATCHES "SONAME +([^\n]+)")
      cmake_path(REPLACE_FILENAME file ${CMAKE_MATCH_1})
    endif()
    target_link_libraries(${target} PUBLIC
      $<BUILD_INTERFACE:${library}> $<INSTALL_INTERFACE:${file}>)
  endforeach()
endfunction()

# add_quant_opt_library(NAME [INTERNAL] SOURCES... [DEPENDS ...] [LINK_LIBS ...])
# declares QuantOptNAME, which links the shared MLIR and LLVM libraries. Clients
# know it as QuantOpt::NAME, unless it is internal: then they get it only through
# another.
function(add_quant_opt_library name)
  cmake_parse_arguments(ARG "INTERNAL" "" "DEPENDS;LINK_LIBS" ${ARGN})
  set(target QuantOpt${name})
  add_library(${target} STATIC ${ARG_UNPARSED_ARGUMENTS})
  set_property(GLOBAL APPEND PROPERTY QUANT_OPT_LIBRARIES ${target})
  if(ARG_INTERNAL)
    set(name Internal${name})
  endif()
  add_library(QuantOpt::${name} ALIAS ${target})
  add_dependencies(${target} QuantOptIncGen ${ARG_DEPENDS})
  target_link_libraries(${target} PUBLIC ${ARG_LINK_LIBS})
  link_shared_library(${target} MLIR LLVM)
  target_precompile_headers(${target} REUSE_FROM QuantOptPrecompiled)
  target_compile_features(${target} INTERFACE cxx_std_20)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT QuantOptLibraries
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

function(add_quant_opt_tool name)
  add_executable(${name} ${name}.cpp)
  add_executable(QuantOpt::${name} ALIAS ${name})
  target_link_libraries(${name} PRIVATE QuantOptToolSupport)
  # libMLIR.so is not on the loader's path.
  set_target_properties(${name} PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  install(TARGETS ${name} EXPORT QuantOptTools)
endfunction()
