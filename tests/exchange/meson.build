names = ['conformance', 'onnx', 'vnnlib']
libraries = [onnx]
