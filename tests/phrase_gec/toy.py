"""A small English, written well or with planted errors."""

import random

SINGULAR = ["he", "she", "the teacher", "my brother", "our neighbour"]
PLURAL = ["they", "we", "the students", "my parents", "some people"]
VERBS = {
    ("go", "goes"): ["to school", "to the market", "home", "to work"],
    ("like", "likes"): ["green tea", "old songs", "the sea"],
    ("read", "reads"): ["the paper", "long books", "a letter"],
    ("cook", "cooks"): ["rice", "fresh fish", "dinner"],
}
ENDINGS = ["every day", "in the morning", "at night", "on most days", "after lunch"]
TOPICS = ["plan", "problem", "budget", "weather"]


def sentence(chance, faulty):
    errs = faulty and chance.random() < 0.5
    singular = chance.random() < 0.5
    subject = chance.choice(SINGULAR if singular else PLURAL)
    if chance.random() < 0.25:
        words = f"discussed {'about ' * errs}the {chance.choice(TOPICS)} yesterday"
    else:
        forms, objects = chance.choice(list(VERBS.items()))
        words = f"{forms[singular and not errs]} {chance.choice(objects)} {chance.choice(ENDINGS)}"
    return f"{subject} {words}.".capitalize()


def write_corpora(folder, size=1500, seed=0):
    chance = random.Random(seed)
    for name, faulty in (("faulty", True), ("clean", False)):
        lines = "".join(f"{sentence(chance, faulty)}\n" for _ in range(size))
        (folder / f"{name}.txt").write_text(lines)
    return ["--faulty", folder / "faulty.txt", "--clean", folder / "clean.txt"]


def pairs(count, seed):
    """Faulty sentences, about a third of them with an error, and their corrections."""
    found = []
    for index in range(count):
        wrong = sentence(random.Random(f"{seed} {index}"), True)
        chance = random.Random(f"{seed} {index}")
        chance.random()
        found.append((wrong, sentence(chance, False)))
    return found
