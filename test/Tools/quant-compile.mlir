// RUN: rm -rf %t && mkdir %t && cd %t

// RUN: quant-compile %s --emit=info | FileCheck %s --check-prefix=INFO
// INFO: input 0 '*/ "x" /*??/\x0a' 4xf32
// INFO: output 0 'out0' 4xui8 scale 0.5 zero point 3

// RUN: quant-compile %s --emit=graph -o - | FileCheck %s --check-prefix=GRAPH
// GRAPH: qgraph.quantize
// RUN: quant-compile %s --emit=loops --kernels=loops | FileCheck %s --check-prefix=LOOPS
// LOOPS: linalg.generic
// RUN: quant-compile %s --emit=llvm | FileCheck %s --check-prefix=LLVM
// LLVM: define i32 @model_run(
// RUN: quant-compile %s --emit=asm --name=net | FileCheck %s --check-prefix=ASM
// ASM: net_run:

// RUN: quant-compile %s --emit=info --mlir-print-ir-after=infer-shapes --mlir-timing 2>&1 | FileCheck %s --check-prefix=DEBUG
// DEBUG: IR Dump After InferShapes
// DEBUG: Execution time report

// The name comes from the file, and a tensor's name cannot end its comment.
// RUN: quant-compile %s -o '2 nets-é.o' && FileCheck %s --check-prefix=HEADER < '2 nets-é.h'
// RUN: %cc -std=c99 -pedantic -Wall -Werror -fsyntax-only -xc '2 nets-é.h'
// RUN: %cc -Wall -Werror -fsyntax-only -xc++ '2 nets-é.h'
// HEADER: * input 0 '\x2a/ "x" /\x2a\x3f\x3f/\x0a' 4xf32
// HEADER: #define model_2_nets____WORKSPACE_SIZE 0

// A failed run keeps the old files and leaves no others.
// RUN: mkdir out out/net.h && echo old > out/net.o
// RUN: not quant-compile %s -o out/net.o 2>&1 | FileCheck %s --check-prefix=WRITE
// RUN: not quant-opt %s --add-c-interface -o out/net.o
// RUN: grep -x old out/net.o && ls out | count 2
// WRITE: error: out/net.h: cannot write: Is a directory

// RUN: not quant-compile %s -o net.exe 2>> errors
// ERROR: error: expected -o FILE.o or -o FILE.so, or else --emit
// RUN: not quant-compile %s -o net.o --name=a-b 2>> errors
// ERROR: the name 'a-b' is not a C identifier
// RUN: not quant-compile %s -o net.o --shape=5 2>> errors
// ERROR: expected 4xf32, got 5xf32
// RUN: not quant-compile %s -o net.o --shape=1,2 2>> errors
// ERROR: error: --shape=1,2: expected a shape such as 1x8x8x3
// RUN: not quant-compile %s -o net.o --entry=other 2>> errors
// ERROR: expected a function @other; --entry can name @main, @open
// RUN: not quant-compile %s -o net.o --entry=open 2>> errors
// ERROR: input 'in0' has an open shape; give it with --shape
// RUN: not quant-compile %s -o net.o --cpu=z80 --kernels=loops 2>> errors
// ERROR: unknown CPU 'z80'
// RUN: not quant-compile %s -o net.o --no-such-flag 2>> errors
// ERROR: error: {{.*}}--no-such-flag
// RUN: not quant-compile %s -o net.o --kernels=fast 2>> errors
// ERROR: error:
// RUN: FileCheck %s --check-prefix=ERROR < errors && not ls net.o

// RUN: quant-compile --help | FileCheck %s --check-prefix=HELP --implicit-check-not=aarch64
// RUN: quant-opt --help | not grep -e --aarch64
// HELP: --kernels

!q = !quant.uniform<u8:f32, 0.5:3>

func.func @main(%x: tensor<4xf32> {qgraph.name = "*/ \"x\" /*??/\n"}) -> tensor<4x!q> {
  %0 = qgraph.quantize %x rounding <ties_away> : (tensor<4xf32>) -> tensor<4x!q>
  return %0 : tensor<4x!q>
}

func.func @open(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}
