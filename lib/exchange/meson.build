onnx = declare_dependency(
  compile_args: ['-DONNX_ML=1', '-DONNX_NAMESPACE=onnx'],
  dependencies: [cpp.find_library('onnx_proto'), dependency('protobuf')],
)
lib_dependencies += onnx

lib_sources += files(
  'emit/body.cpp',
  'emit/header.cpp',
  'emit/spelling.cpp',
  'onnx/arrangements.cpp',
  'onnx/call.cpp',
  'onnx/constants.cpp',
  'onnx/control.cpp',
  'onnx/elementwise.cpp',
  'onnx/export.cpp',
  'onnx/import.cpp',
  'onnx/layers.cpp',
  'onnx/patterns.cpp',
  'onnx/recurrences.cpp',
  'onnx/reductions.cpp',
  'onnx/tensors.cpp',
  'onnx/windows.cpp',
  'vnnlib/instances.cpp',
  'report/graph.cpp',
  'report/map.cpp',
  'report/page.cpp',
  'report/widths.cpp',
  'vnnlib/property.cpp',
  'vnnlib/syntax.cpp',
  'vnnlib/terms.cpp',
)
