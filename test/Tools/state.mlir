// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{step} = --input=2xf32=1,2 --state=saved

// A state goes on under other kernels, and from the model's schedule.
// RUN: quant-run %s %{step} > results
// RUN: quant-run %s %{step} --kernels=loops >> results
// RUN: quant-compile %s --emit=schedule -o schedule.mlir
// RUN: quant-run schedule.mlir %{step} --benchmark >> results
// RUN: quant-run %s %{step} >> results
// RUN: quant-run %s --input=2xf32=1,2 >> results
// RUN: FileCheck %s < results
// CHECK:      2xf32=11,22
// CHECK-NEXT: 2xf32=12,24
// CHECK-NEXT: 2xf32=13,26
// CHECK:      2xf32=14,28
// CHECK-NEXT: 2xf32=11,22

// What is refused leaves the file as it was.
// RUN: cp saved before
// RUN: sed 's/dense<1.0>/dense<2.0>/' %s > other.mlir
// RUN: not quant-run other.mlir %{step} 2> errors
// RUN: not quant-run %s --input=3xf32=1,2,3 --state=saved
// RUN: cmp saved before
// RUN: head -c 30 before > saved && not quant-run %s %{step} 2>> errors
// RUN: echo text > saved && not quant-run %s %{step} 2>> errors
// RUN: %python -c "b = bytearray(open('before', 'rb').read()); b[8] = 2; open('saved', 'wb').write(b)"
// RUN: not quant-run %s %{step} 2>> errors
// RUN: FileCheck %s --check-prefix=ERRORS < errors
// ERRORS:      error: saved: this is the state of another model
// ERRORS-NEXT: error: saved: expected 8 bytes of state, found 6
// ERRORS-NEXT: error: saved: expected a saved state
// ERRORS-NEXT: error: saved: a state of version 2 needs a later release

// A file of version 1 opens in every later release.
// RUN: %python -c "open('saved', 'wb').write(bytes.fromhex('716f73746174650a010000000000000086c27dde4d474f89000030410000b041'))"
// RUN: quant-run %s %{step} | FileCheck %s --check-prefix=RELEASED
// RELEASED: 2xf32=12,24

// RUN: quant-compile %s -o net.o --report=report.html | FileCheck %s --check-prefix=SUMMARY
// RUN: grep 'Variable <b>total</b>' report.html
// SUMMARY: workspace, 8 state
// RUN: %cc -std=c11 -pedantic -Wall -Wextra -Werror -I. -x c %S/Inputs/state-user.txt -x none net.o -o user
// RUN: ./user | FileCheck %s --check-prefix=STREAMS
// STREAMS:      11 110
// STREAMS-NEXT: 12 210
// STREAMS-NEXT: copied 13
// STREAMS-NEXT: reset 11
// STREAMS-NEXT: refused 1 1
// STREAMS-NEXT: "state_size":8

!t = tensor<2xf32>
qgraph.variable @total = dense<[10.0, 20.0]> : !t

func.func @main(%x: !t) -> !t {
  %weights = qgraph.constant dense<1.0> : !t
  %old = qgraph.read @total : !t
  %weighed = qgraph.mul %x, %weights : (!t, !t) -> !t
  %new = qgraph.add %old, %weighed : (!t, !t) -> !t
  qgraph.assign @total, %new : !t
  return %new : !t
}
