// RUN: not quant-opt %s --select-target=cpu=z80 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not quant-opt %s --select-target=features=avx2 2>&1 | FileCheck %s --check-prefix=FEATURE

// CPU: error: unknown CPU 'z80'
// FEATURE: error: unknown CPU feature 'avx2'; expected one such as +avx2
qexec.program version 1 @main() -> () {
  %a = qexec.buffer workspace bytes 1
}
