set(LLVM_TARGET_DEFINITIONS QExecOps.td)
mlir_tablegen(QExecDialect.h.inc -gen-dialect-decls -dialect=qexec)
mlir_tablegen(QExecDialect.cpp.inc -gen-dialect-defs -dialect=qexec)
mlir_tablegen(QExecOps.h.inc -gen-op-decls)
mlir_tablegen(QExecOps.cpp.inc -gen-op-defs)

set(LLVM_TARGET_DEFINITIONS QExecPlans.td)
mlir_tablegen(QExecEnums.h.inc -gen-enum-decls)
mlir_tablegen(QExecEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(QExecTypes.h.inc -gen-typedef-decls)
mlir_tablegen(QExecTypes.cpp.inc -gen-typedef-defs)
mlir_tablegen(QExecAttributes.h.inc -gen-attrdef-decls)
mlir_tablegen(QExecAttributes.cpp.inc -gen-attrdef-defs)
mlir_tablegen(QExecInterfaces.h.inc -gen-attr-interface-decls)
mlir_tablegen(QExecInterfaces.cpp.inc -gen-attr-interface-defs)
add_public_tablegen_target(QuantOptQExecIncGen)

add_quant_opt_library(QExec INTERNAL
  Compilable.cpp
  Dispatch.cpp
  Memory.cpp
  Program.cpp
  QExecDialect.cpp
  Rows.cpp
  Steps.cpp
  Summary.cpp
  DEPENDS QuantOptQExecIncGen
  LINK_LIBS QuantOptDialect)
