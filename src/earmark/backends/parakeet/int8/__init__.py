"""Parakeet in 8- and 16-bit integers, on a CPU.

The encoder's linear layers multiply 8-bit weights and activations. Attention, the subsampling's products and
the decoder use 16 bits. No scale or sum spans two clips, so the batch changes nothing.
"""
