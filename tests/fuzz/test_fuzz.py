import random

import pytest

from fuzz.subjects import SUBJECTS, damaged, seeds


@pytest.mark.parametrize("subject", SUBJECTS)
def test_damaged_dumps(subject):
    rng, texts = random.Random(subject), seeds()
    for _ in range(150):
        text = rng.choice(texts)
        for _ in range(rng.choice([1, 1, 2, 5])):
            text = damaged(text, rng)
        SUBJECTS[subject](text)
