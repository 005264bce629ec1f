file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/Dialect)
set(LLVM_TARGET_DEFINITIONS Dialect/QGraphOps.td)
mlir_tablegen(Dialect/QGraphDialect.h.inc -gen-dialect-decls -dialect=qgraph)
mlir_tablegen(Dialect/QGraphDialect.cpp.inc -gen-dialect-defs -dialect=qgraph)
mlir_tablegen(Dialect/QGraphOps.h.inc -gen-op-decls)
mlir_tablegen(Dialect/QGraphOps.cpp.inc -gen-op-defs)

set(LLVM_TARGET_DEFINITIONS Dialect/QGraphAttributes.td)
mlir_tablegen(Dialect/QGraphEnums.h.inc -gen-enum-decls)
mlir_tablegen(Dialect/QGraphEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(Dialect/QGraphAttributes.h.inc -gen-attrdef-decls)
mlir_tablegen(Dialect/QGraphAttributes.cpp.inc -gen-attrdef-defs)

set(LLVM_TARGET_DEFINITIONS Dialect/QGraphTypes.td)
mlir_tablegen(Dialect/QGraphTypes.h.inc -gen-typedef-decls)
mlir_tablegen(Dialect/QGraphTypes.cpp.inc -gen-typedef-defs)

set(LLVM_TARGET_DEFINITIONS Dialect/QGraphInterfaces.td)
mlir_tablegen(Dialect/QGraphInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(Dialect/QGraphInterfaces.cpp.inc -gen-op-interface-defs)

foreach(library Transforms Conversion Kernels)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${library})
  set(LLVM_TARGET_DEFINITIONS ${library}/Passes.td)
  mlir_tablegen(${library}/Passes.h.inc -gen-pass-decls -name QGraph${library})
endforeach()

add_public_tablegen_target(QuantOptIncGen)
