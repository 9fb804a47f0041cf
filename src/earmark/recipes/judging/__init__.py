"""How a judge hears a clip: passages, each system's text for them, and a score for each text.

The judge can overrule the detector about whether anybody speaks, but a listener does so only for a full
sentence that a system also wrote. A chat model's instructions are sent apart, and never hold a transcript.
"""
