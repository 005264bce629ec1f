# Gives the tools (QuantOpt::quant-compile...), the libraries
# (QuantOpt::Compiler...) and quant_add_model.
include("${CMAKE_CURRENT_LIST_DIR}/QuantOptTools.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/QuantOptLibraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/QuantAddModel.cmake")
