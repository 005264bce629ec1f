// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: quant-compile %s -o net.o --report=report.html | FileCheck %s --check-prefix=SUMMARY
// RUN: %cc -std=c99 -pedantic -trigraphs -Wall -Wextra -Werror -I. -x c %S/Inputs/header-user.txt -x none net.o -o c
// RUN: %cxx -pedantic -Wall -Wextra -Werror -I. -x c++ %S/Inputs/header-user.txt -x none net.o -o cxx
// RUN: ./c > c.txt && ./cxx | diff - c.txt && FileCheck %s < c.txt
// RUN: tail -n 1 c.txt | %python -m json.tool | FileCheck %s --check-prefix=JSON
// RUN: FileCheck %s --check-prefix=PAGE --implicit-check-not='<script' --implicit-check-not=http < report.html
// RUN: quant-run %s --profile --report=timed.html && grep "<meter" timed.html
// RUN: quant-compile %s -o net.o --quiet 2>&1 | count 0

// SUMMARY:      net: 3 layers, 0 multiply-adds
// SUMMARY-NEXT: bytes: {{[0-9,]+}} weights, {{[1-9][0-9,]*}} code, {{[0-9]+}} workspace
// SUMMARY-NEXT: in all: {{[0-9,]+}} flash, {{[0-9]+}} RAM, {{[0-9,]+}} stack
// SUMMARY-NEXT: target:
// SUMMARY-NEXT: in float: 1 clamp
// SUMMARY-NEXT: on plain loops: 2 gather (the first is '<script>\n')

// CHECK:      a */ "b" ??/
// CHECK-NEXT: <script>\
// CHECK-NEXT: indices 0 1, shape 1 2, scale 0.5, zero point -3
// CHECK-NEXT: results 4 4 1

// JSON: "name": "a */ \"b\" ??/\n<script>\\",
// JSON: "interface_version": 3

// PAGE: Input <b>a */ &quot;b&quot;
// PAGE: <svg
// PAGE: &lt;script&gt;
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @main(%x: tensor<1x2x!q> {qgraph.name = "a */ \"b\" ??/\n<script>\\"},
                %y: tensor<f32> {qgraph.name = "a b script"}) -> (tensor<1x2x!q>, tensor<f32>) {
  %indices = qgraph.constant dense<[1, 0]> : tensor<2xi32>
  %axis = qgraph.constant dense<1> : tensor<i32>
  %0 = qgraph.gather %x, %indices along %axis : (tensor<1x2x!q>, tensor<2xi32>, tensor<i32>) -> tensor<1x2x!q> loc("<script>\n")
  %back = qgraph.gather %0, %indices along %axis : (tensor<1x2x!q>, tensor<2xi32>, tensor<i32>) -> tensor<1x2x!q>
  %1 = qgraph.clamp %y [0.0, 1.0] : (tensor<f32>) -> tensor<f32>
  return %back, %1 : tensor<1x2x!q>, tensor<f32>
}
