"""Whisper with 8-bit weights on a CPU.

The encoder's linear layers multiply 8-bit weights and activations, with a scale for each frame. A Hadamard
rotation before each spreads outlying channels, so that they do not set the scale. Its attention is in 8 bits
with AVX-512 VNNI and otherwise in 16, and its convolutions are in 16. The decoder keeps its weights and the
audio's keys and values in 8 bits, and its activations in 16 bits or float32. No scale or sum spans two
windows, so the batch changes nothing.
"""
