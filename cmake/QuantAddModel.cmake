# Sets OUT to the options that say what the C compiler builds for: Clang's
# CMAKE_C_COMPILER_TARGET or GCC's own, refined by CMAKE_C_FLAGS. It leaves out
# those that are among GIVEN.
function(_quant_get_target_options out given)
  set(triple "${CMAKE_C_COMPILER_TARGET}")
  if(NOT triple)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine
      OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  if(NOT triple)
    message(FATAL_ERROR
      "quant_add_model needs OPTIONS --target=<triple> with this compiler")
  endif()

  set(cpu "")
  set(features "")
  if(triple MATCHES "^(arm|thumb)-")
    if(CMAKE_C_FLAGS MATCHES "-mfloat-abi=hard")
      string(REGEX REPLACE "eabi$" "eabihf" triple "${triple}")
    endif()
    if(CMAKE_C_FLAGS MATCHES "-mcpu=(cortex-m[a-z0-9]+)([^ ]*)")
      set(cpu ${CMAKE_MATCH_1})
      # GCC's "+nodsp" is LLVM's "-dsp".
      string(REGEX MATCHALL "no(dsp|mve)" features "${CMAKE_MATCH_2}")
      list(TRANSFORM features REPLACE "^no" "-")
    elseif(triple MATCHES "-none-" AND NOT given MATCHES "(^|;)--cpu")
      message(FATAL_ERROR "quant_add_model needs -mcpu=cortex-m... in "
        "CMAKE_C_FLAGS, or OPTIONS --cpu=<name> or --target=<triple>")
    endif()
  elseif(triple MATCHES "^riscv.*-elf$" AND CMAKE_C_FLAGS MATCHES "-march=rv(32|64)([a-y]*)")
    set(triple riscv${CMAKE_MATCH_1}-none-elf)
    string(REPLACE g imafd letters "${CMAKE_MATCH_2}")
    # LLVM's "m" and "c" each imply the one that its code really needs.
    if(NOT letters MATCHES m)
      list(APPEND features -zmmul)
    endif()
    if(NOT letters MATCHES c)
      list(APPEND features -zca)
    endif()
    if(CMAKE_C_FLAGS MATCHES "-mabi=[a-z]+[0-9]+([fd])")
      list(APPEND features +${CMAKE_MATCH_1})
      string(REPLACE -elf -eabihf triple ${triple})
    endif()
  endif()

  set(options --target=${triple})
  list(JOIN features "," features)
  foreach(name cpu features)
    if(${name} AND NOT given MATCHES "(^|;)--${name}")
      list(APPEND options --${name}=${${name}})
    endif()
  endforeach()
  set(${out} ${options} PARENT_SCOPE)
endfunction()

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
    _quant_get_target_options(options "${ARG_OPTIONS}")
    list(PREPEND ARG_OPTIONS ${options})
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
