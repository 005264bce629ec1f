// Files as people have them.

// DEFINE: %{npy} = %python %S/Inputs/npy.py
// RUN: rm -rf %t && mkdir %t && cd %t

!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @main(%x: tensor<2x2x!q>, %y: tensor<2x2xf32>, %i: tensor<1xi32>)
    -> (tensor<2x2x!q>, tensor<2x2xf32>, tensor<1xi32>) {
  return %x, %y, %i : tensor<2x2x!q>, tensor<2x2xf32>, tensor<1xi32>
}

// SAME:      2x2xi8=-1,1,3,127
// SAME-NEXT: 2x2xf32=1,2,3,4.5
// SAME-NEXT: 1xi32=7
// RUN: %{npy} '>f4' 2,2 1,3,2,4.5 3 F > "böse datei.NPY"
// RUN: %python -c "import sys; open('Modèle 1.MLIR', 'wb').write(b'\xef\xbb\xbf' + open(sys.argv[1], 'rb').read().replace(b'\n', b'\r\n'))" %s
// RUN: quant-run "Modèle 1.MLIR" --input=2x2xi8=-1,1,3,127 --input="böse datei.NPY" --input=1xi32=7 | FileCheck %s --check-prefix=SAME
// RUN: quant-opt "Modèle 1.MLIR" -o /dev/null

// RUN: %{npy} '<f8' 2,2 1,2,3,4.5 2 > wide.npy
// RUN: %{npy} '<i8' 1 7 > index.npy
// RUN: quant-run %s --convert-inputs --input=2x2xf32=0.75,2,3,1e9 --input=wide.npy --input=index.npy | FileCheck %s --check-prefix=SAME
// RUN: not quant-run %s --input=2x2xf32=1,2,3,4 --input=wide.npy --input=index.npy 2>&1 | FileCheck %s --check-prefix=FLOATS
// FLOATS: error: {{.*}}expected 2x2xi8, got 2x2xf32; --convert-inputs quantizes it
// RUN: not quant-run %s --input=2x2xi8=1,2,3,4 --input=wide.npy --input=index.npy 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: error: {{.*}}expected 2x2xf32, got float64 from wide.npy; --convert-inputs converts it
// RUN: not quant-run %s --convert-inputs --input=2x2xi8=1,2,3,4 --input=wide.npy --input=1xi64=3000000000 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: error: {{.*}}a value does not fit i32

// RUN: quant-run %s --dequantize-outputs --input=2x2xi8=-3,-2,0,127 --input=2x2xf32=0,0,0,0 --input=1xi32=7 | FileCheck %s --check-prefix=REAL
// REAL: 2x2xf32=0,0.5,1.5,65

// DEFINE: %{text} =
// DEFINE: %{kind} =
// DEFINE: %{refuses} = %python -c "open('m.tflite', 'wb').write(b'%{text}')" && cp m.tflite m.onnx && \
// DEFINE:   not quant-compile m.tflite -o m.o 2>&1 | grep "error: .*this is %{kind}" && \
// DEFINE:   not quant-compile m.onnx -o m.o 2>&1 | grep "error: .*this is %{kind}"
// REDEFINE: %{text} = version https://git-lfs.github.com/spec/v1
// REDEFINE: %{kind} = a Git LFS pointer
// RUN: %{refuses}
// REDEFINE: %{text} = \n\n<!DOCTYPE html>
// REDEFINE: %{kind} = an HTML page
// RUN: %{refuses}
// REDEFINE: %{text} = \x89HDF\r\n\x1a\n
// REDEFINE: %{kind} = a Keras model
// RUN: %{refuses}
// REDEFINE: %{text} = PK\x03\x04 archive/data.pkl
// REDEFINE: %{kind} = a PyTorch file
// RUN: %{refuses}

// RUN: sed 's/code: FULLY_CONNECTED/code: CUSTOM, custom_code: "edgetpu-custom-op"/' %S/../Import/Inputs/dense.json > tpu.json
// RUN: %flatc %tflite-schema tpu.json
// RUN: not quant-compile tpu.tflite -o m.o 2>&1 | grep "unsupported .* compiled for the Edge TPU"
