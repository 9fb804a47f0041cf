import random

from earmark.scoring.units import comparable_units, mixed_sequence, mixed_slice, mixed_units


def test_the_quick_forms_of_mixed_units_agree_with_the_plain_one():
    rng = random.Random(0)
    for _ in range(300):
        letters = rng.choice(["กา ", "กา東 ab", "กา東ー𠮷々 abé1", "abé "])
        texts = [" ".join("".join(rng.choices(letters, k=12)).split()) for _ in range(2)]
        units = list(map(mixed_units, texts))
        stand_ins = comparable_units(*texts)
        pairs = {pair for each in zip(units, stand_ins, strict=True) for pair in zip(*each, strict=True)}
        assert len(pairs) == len(dict(pairs)) == len({stand_in for _, stand_in in pairs})
        assert list(mixed_sequence(texts[0])) == units[0]
        assert mixed_units(part := mixed_slice(texts[0], 1, 5)) == units[0][1:5]
        assert part in texts[0]
