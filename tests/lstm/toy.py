"""A toy language pair, in which no word sounds like its translation."""

from random import Random

WORDS = {
    "mama": "රතු",
    "gedara": "නිල්",
    "yanawa": "කොළ",
    "heta": "සුදු",
    "enna": "කළු",
    "wathura": "දම්",
    "bonawa": "අළු",
    "tomorrow": "රෝස",
}
SMALL = {"size": 32, "epochs": 14, "batch_size": 16}
OPTIONS = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]


def translated(sentence):
    return " ".join(WORDS[word] for word in sentence.split())


def sentences():
    """320 to train on, and 20 others."""
    random = Random(0)
    drawn = (random.choices(list(WORDS), k=random.randint(1, 4)) for _ in range(2000))
    distinct = list(dict.fromkeys(map(" ".join, drawn)))
    return distinct[:320], distinct[320:340]


def write_pairs(path, sources):
    path.write_text(
        "source\ttarget\n" + "".join(f"{s}\t{translated(s)}\n" for s in sources), "utf-8"
    )
    return path
