# One whole evaluation: earmark run -c examples/eval.yaml
# Any key can be overridden on the command line, as in: scoring.normalizer=basic limit=5
# Paths count from this file's folder, except those inside a system.

inputs: [demo/manifest.jsonl]   # recordings, folders or manifests
language: en                    # leave it out to let each system detect the language
seed: 42

systems:                        # `-s tiny` runs only that one
  tiny: whisper:tiny
  base:
    system: whisper:base
    beam_size: 5                # any option of the back end, or a mode or pipeline

scoring:
  normalizer: auto              # or basic, whisper-english, lower, none

slices:
  by: [gender]
  slots:
    duration: [[0, 8], [8, 60]] # from the first number up to, but not including, the second

conditions:
  noise: [babble]               # white, pink, babble, or a manifest of noise
  snr: [20, 5]

decision:
  hours_per_month: 500
  max_wer: 0.15

cost:
  gpu_price: 1.0                # dollars an hour
  utilisation: 0.5

execution:
  max_spend: 5                  # dollars, a hard cap on hosted systems
