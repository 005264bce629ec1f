# The reference pages are generated here and checked in; a test compares them.

set(LLVM_TARGET_DEFINITIONS
  ${PROJECT_SOURCE_DIR}/include/quant-opt/Dialect/QGraphOps.td)
tablegen(MLIR ops.md -gen-dialect-doc -dialect=qgraph)
set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/lib/QExec/QExecOps.td)
tablegen(MLIR qexec.md -gen-dialect-doc -dialect=qexec)
set(LLVM_TARGET_DEFINITIONS passes.td)
tablegen(MLIR passes.md -gen-pass-doc)
add_custom_target(quant-opt-docs DEPENDS ${TABLEGEN_OUTPUT})

add_custom_target(update-docs
  COMMAND ${CMAKE_COMMAND} -E copy ${TABLEGEN_OUTPUT} ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS quant-opt-docs)
