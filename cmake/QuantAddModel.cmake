# quant_add_model(<target> MODEL <file> [NAME <name>] [OPTIONS <flag>...]
#                 [DEPENDS <file>...])
#
# Declares a static library of the compiled model, whose users can include
# <name>.h. NAME is also the prefix of the C functions, and defaults to the
# target's name. OPTIONS go to quant-compile. DEPENDS names other files that the
# model reads, such as ONNX's external data.
function(quant_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "MODEL;NAME" "OPTIONS;DEPENDS")
  if(NOT ARG_MODEL OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: quant_add_model(<target> MODEL <file> "
      "[NAME <name>] [OPTIONS <flag>...] [DEPENDS <file>...])")
  endif()
  if(NOT DEFINED ARG_NAME)
    string(MAKE_C_IDENTIFIER ${target} ARG_NAME)
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT ARG_OPTIONS MATCHES "(^|;)--target")
    if(NOT CMAKE_C_COMPILER_TARGET)
      message(FATAL_ERROR "quant_add_model(${target}) needs OPTIONS "
        "--target=<triple> when cross-compiling")
    endif()
    list(APPEND ARG_OPTIONS --target=${CMAKE_C_COMPILER_TARGET})
  endif()

  cmake_path(ABSOLUTE_PATH ARG_MODEL)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.model")
  set(stem "${folder}/${ARG_NAME}")
  add_custom_command(OUTPUT "${stem}.o" "${stem}.h"
    COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
    COMMAND QuantOpt::quant-compile "${ARG_MODEL}" -o "${stem}.o"
      --name=${ARG_NAME} ${ARG_OPTIONS}
    DEPENDS "${ARG_MODEL}" QuantOpt::quant-compile ${ARG_DEPENDS}
    VERBATIM)
  add_library(${target} STATIC "${stem}.o" "${stem}.h")
  target_include_directories(${target} SYSTEM INTERFACE "${folder}")

  # An archive of objects has no language of its own.
  set(language CXX)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE ${language})
endfunction()
