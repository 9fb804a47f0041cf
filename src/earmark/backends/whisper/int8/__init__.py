"""Whisper with 8-bit weights on a CPU: in Numba, but for the encoder's linear layers on ONNX Runtime."""
