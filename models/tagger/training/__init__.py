"""Makes a tagger: generated errors, the Keras network, and its export for onnxruntime."""
