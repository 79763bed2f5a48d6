"""Set phrases that are written as they were misheard (eggcorns)."""

from nivaradi.processors.correct.rules.matcher import PhraseRule

# Each is impossible, or nearly, in any other sense.
_MISHEARD = """
piece of mind: peace of mind | peace of cake: piece of cake | peace of paper: piece of paper
peace of advice: piece of advice | sneak peak: sneak peek | take a peak: take a peek
all intensive purposes: all intents and purposes | baited breath: bated breath
free reign: free rein | escape goat: scapegoat | case and point: case in point
deep seeded: deep seated | one in the same: one and the same
wet your appetite: whet your appetite | wet my appetite: whet my appetite
peaked my interest: piqued my interest | peaked my curiosity: piqued my curiosity
tow the line: toe the line | mute point: moot point | bare with me: bear with me
bare with us: bear with us | bare in mind: bear in mind
do diligence: due diligence | in do course: in due course | in due coarse: in due course
per say: per se | vise versa: vice versa
visa versa: vice versa | worse case scenario: worst case scenario
last but not lease: last but not least
once and a while: once in a while | day in age: day and age | rest in piece: rest in peace
waist of time: waste of time
waist of money: waste of money | right of passage: rite of passage
wreck havoc: wreak havoc | reek havoc: wreak havoc | tongue and cheek: tongue in cheek
spur of the movement: spur of the moment | by in large: by and large
first come first serve: first come first served
loose weight: lose weight | loose hope: lose hope
chalk full: chock full | nip it in the butt: nip it in the bud | beckon call: beck and call
statue of limitations: statute of limitations | foul swoop: fell swoop
"""
_PHRASES = dict(
    entry.strip().split(": ") for entry in _MISHEARD.strip().replace("\n", "|").split("|")
)

RULES = (
    PhraseRule(
        "set_phrase",
        "confusion",
        "The set phrase is “{new}”.",
        {"_": _PHRASES},
        ("please [bare>bear] with us", "they gave him free [reign>rein]", "a piece of my mind"),
    ),
)
