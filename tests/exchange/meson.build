names = ['conformance', 'host', 'onnx', 'outputs', 'vnnlib']
libraries = [onnx]
