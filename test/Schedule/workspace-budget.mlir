// Three images of 16,384 bytes are live at once, so the budget is 65,536.

// DEFINE: %{flags} =
// DEFINE: %{fits} = quant-compile %s -o %t.o %{flags} && \
// DEFINE:   awk '$2 ~ /WORKSPACE_SIZE/ { fits = $3 <= 65536 } END { exit !fits }' %t.h
// REDEFINE: %{flags} = --target=x86_64-linux-gnu --cpu=haswell
// RUN: %{fits}
// REDEFINE: %{flags} = --target=x86_64-linux-gnu --cpu=skylake-avx512
// RUN: %{fits}
// REDEFINE: %{flags} = --target=x86_64-linux-gnu --cpu=znver4
// RUN: %{fits}
// REDEFINE: %{flags} = --target=thumbv7em-none-eabi
// RUN: %{fits}

// With more room, the same layer takes a faster kernel.
// RUN: quant-opt %s --schedule="cpu=haswell" | FileCheck %s --check-prefix=TIGHT
// RUN: quant-opt %s --schedule="cpu=haswell spare-workspace=500000" | FileCheck %s --check-prefix=ROOMY
// TIGHT: outs(%t2) {{.*}} plan #qexec.conv<
// ROOMY: outs(%t2) {{.*}} plan #qexec.winograd<

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x32x32x16x!q>
!filter = tensor<16x3x3x16x!quant.uniform<i8:f32, 0.01>>
func.func @main(%x: !image) -> !image {
  %w = qgraph.constant dense<100> : tensor<16x3x3x16xi8> as !filter
  %0 = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
  %1 = qgraph.conv2d %0, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
  %2 = qgraph.conv2d %1, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
  %3 = qgraph.add %0, %2 rescale <two_step, f64> : (!image, !image) -> !image
  return %3 : !image
}
