// Where results go, and what a failure leaves.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s m.mlir
// DEFINE: %{compile} = quant-compile m.mlir --quiet
// DEFINE: %{run} = quant-run m.mlir --input=2xf32=1,2

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = qgraph.add %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// Names are only names.
// RUN: mkdir 50%% && %{compile} -o 50%%/a%%b.so && test -s 50%%/a%%b.h
// RUN: %python -c "print('--emit=info -o', 'x' * 255)" | xargs %{compile}

// A link is followed, even to nothing, and a file keeps its permissions.
// RUN: echo old > real.o && chmod 640 real.o && ln -s real.o link.o && ln -s new.h link.h
// RUN: %{compile} -o link.o && test -L link.o -a -L link.h -a -s new.h
// RUN: llvm-nm real.o | grep link_run && stat -c %%a real.o | grep -x 640
// RUN: ln -s /proc/self/fd/1 out && echo first > log && %{compile} --emit=info -o out >> log
// RUN: head -2 log | xargs | grep "^first input 0"
// RUN: ln -s cycle cycle && not %{compile} --emit=info -o cycle 2>&1 | grep "error: cycle: cannot write"

// Nothing replaces the model or another output, under any name.
// RUN: ln -s m.mlir soft.h && ln m.mlir hard.txt
// RUN: not %{compile} -o soft.o 2>&1 | grep "error: soft.h: this output would replace the model"
// RUN: not %{compile} --emit=graph -o hard.txt 2>&1 | grep "would replace the model"
// RUN: not quant-translate --import m.mlir -o ./m.mlir 2>&1 | grep "would replace the model"
// RUN: not %{run} --report=m.mlir 2>&1 | grep "would replace the model"
// RUN: not %{compile} -o link.o --report=new.h 2>&1 | grep "two outputs would be written"
// RUN: cmp %s m.mlir && not test -e soft.o

// A failure to print, or to write one file, leaves all as they were.
// RUN: echo old > kept.o && not quant-compile m.mlir -o kept.o > /dev/full
// RUN: not %{run} --benchmark --report=kept.o > /dev/full
// RUN: not sh -c "ulimit -f 1; exec %{compile} -o kept.o" 2>&1 | grep "error: .*File too large"
// RUN: grep -x old kept.o && ls -A | not grep tmp

// DEFINE: %{closed} = %python -c "import os, sys; r, w = os.pipe(); os.close(r); os.dup2(w, 1); os.execvp(sys.argv[1], sys.argv[1:])"
// RUN: not %{closed} %{run} 2>&1 | grep "error: .*Broken pipe"
// RUN: not %{closed} quant-opt --help-hidden 2>&1 | grep "error: .*Broken pipe"

// RUN: not %{compile} --target=riscv32-none-elf --features=+64bit -o m.o 2>&1 | grep "^error: LLVM cannot go on"

// Linking needs no folder for temporary files.
// RUN: env TMPDIR=/missing %{compile} -o m.so

// More files than can be open at once.
// RUN: %python -c "t = 'tensor<f32>'; print(f'func.func @main(%%v0: {t}) -> {t} {{', \
// RUN:   *(f'%%v{i + 1} = qgraph.add %%v{i}, %%v0 : ({t}, {t}) -> {t} loc(\"n{i}\")' for i in range(60)), \
// RUN:   f'return %%v60 : {t} }}')" > long.mlir
// RUN: sh -c "ulimit -n 20; exec quant-run long.mlir --input=f32=1 --dump-tensors=dump" && test -s dump/0059.npy

// RUN: quant-run --help | FileCheck %s --check-prefix=HELP --implicit-check-not=--mlir-
// RUN: quant-opt --help | FileCheck %s --check-prefixes=PASSES,HELP --implicit-check-not=--mlir-
// PASSES: --fuse-qdq
// HELP: --explain-folds
// RUN: quant-compile --help-hidden | grep -e --mlir-print-ir-after-all
