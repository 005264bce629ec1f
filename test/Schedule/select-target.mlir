// RUN: quant-opt %s --select-target | FileCheck %s -DCPU=x86-64 -DKERNELS=portable
// RUN: quant-opt %s --select-target=cpu=haswell | FileCheck %s -DCPU=haswell -DKERNELS=avx2
// RUN: quant-opt %s --select-target="triple=aarch64-linux-gnu cpu=neoverse-v1" | FileCheck %s -DCPU=neoverse-v1 -DKERNELS=i8mm

// A target that is there stays.
// RUN: quant-opt %s --select-target=cpu=haswell --select-target=cpu=cascadelake | FileCheck %s -DCPU=haswell -DKERNELS=avx2

// CHECK: cpu = "[[CPU]]", kernels = "[[KERNELS]]">
qexec.program version 1 @main() -> () {
  %a = qexec.buffer workspace bytes 1
}
