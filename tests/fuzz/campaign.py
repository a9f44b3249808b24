"""Coverage-guided fuzzing with atheris: `python tests/fuzz/campaign.py SUBJECT CORPUS [libFuzzer options]`.

The corpus folder gets the seeds of the short run, and may hold any other dumps.
"""

import random
import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
with atheris.instrument_imports(include=["nirls", "nirls_ir", "nirls_passes"]):
    from fuzz.subjects import SUBJECTS, damaged, seeds


def mutate(data, max_size, seed):
    rng = random.Random(seed)
    if rng.random() < 0.2:
        return atheris.Mutate(data, max_size)
    return damaged(data.decode(errors="surrogateescape"), rng).encode(errors="surrogateescape")[:max_size]


if __name__ == "__main__":
    subject, corpus = SUBJECTS[sys.argv.pop(1)], Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(seeds()):
        (corpus / f"seed-{number}").write_text(text)
    atheris.Setup(
        sys.argv, lambda data: subject(data.decode(errors="surrogateescape")), custom_mutator=mutate
    )
    atheris.Fuzz()
