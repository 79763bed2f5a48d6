"""Each rule with a hit, written [old>new], and a near miss that must stay as it is."""

import re

import pytest

from nivaradi.models.folder import BUNDLED
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.forms import Forms
from nivaradi.processors.correct.kinds import KINDS
from nivaradi.processors.correct.rules import RULES, broken_rules
from nivaradi.processors.correct.rules.phrase import Phrasebook

TABLE = """
[>the ]moon shines at night | sun cream goes in the bag
we had [a >]lovely weather at the coast | it is a news and sports channel
they sold the old [furnitures>furniture] | the sheep's wool is wet
he has no [moneys>money] now | all moneys owed were paid
all [staffs>staff] get a bonus | all the staffs of these embassies left
brush the [tooths>teeth] in front | he mans the front desk
we swim every [sundays>sunday] | we read every sunday's paper
it was 90 [rupee>rupees] | I found a 90 rupee ticket
she is a colleague of [him>his] | take a photo of him
this seat is [your's>yours] | this seat is yours
the [womens>women's] team won | the women's team won
about three [thousands>thousand] came | many thousands came
their car is newer than [our>ours] | their car is newer than our van
the term ends [on>in] July | it all depends on July
the shop opened [on>in] 2015 | sales are down on 2015
the class is [at>on] Tuesday | let's look at Tuesday
I am free [in >]next week | hand it in next week
you must submit the form [until>by] Monday | you can submit the form until Monday
she has been crying [from>since] yesterday | I have been reading mail from yesterday
he has stayed with us [since>for] two weeks | a lot has changed since two weeks ago
we went there [by>on] foot | it was measured by foot
she comes [with>by] train | he came with train tickets
he never replied [>to ]us | the reply them all button is gone
did you reply [>to ]her letter | in your reply the message was cut
please explain [>to ]us why it broke | I explained them the other day
we waited [>for ]him at the gate | wait you at work?
they discussed [about >]the budget | they discussed about ten options
can you pick us [>up ]from the airport | they picked me from the list
she gave birth [>to ]a girl | she gave birth a week ago
someone knocked [>on ]my door | they knocked the door down
she is married [with>to] my cousin | he is married with two children
congrats [for>on] your new job | congratulations for finishing
he is really good [in>at] drawing | he was good in science class
I prefer buses [than>to] trains | I prefer bigger rooms than these
mine is the same [like>as] yours | it is the same, like the last one
she was angry [on>with] us | she was angry on your behalf
I am so proud [about>of] him | he was proud on the day
I am not familiar [about>with] this | what is familiar about this
we are satisfied [about>with] our work | I am satisfied about that
she is junior [than>to] me | she is more junior than me
it is not as cold [like>as] Hatton | it is as much like a game
this is compatible [to>with] Android | they are compatible to use together
take care [about>of] yourself | take care about the steps
don't share it [to>with] anyone | share it to the group chat
he spent his salary [for>on] a bike | he spent money for a good cause
we arrived [to>at] the hotel | we arrived to the sound of drums
it [is>has been] leaking since Friday | I am staying home since it is raining
we [are>have been] working here since 2020 | it is having its best year since 2020
she [is>has been] absent since last week | prices are up since last week
they [are>have been] waiting for three hours | they are staying for three hours
I [know>have known] him since 2010 | I know it changed since you left
we [know>have known] this family since 2010 | I know prices rose since 2020
they [live>have lived] in Galle since 2010 | i know he's been away since monday
it [is>has been] making a noise since Monday | I'm hoping nothing changed since yesterday
he [is>has been] coughing for two days now | I'm guessing prices rose for two years now
she [is>has been] looking for work since June | I am checking it has been down since Monday
we need to finish the job [until>by] Friday | we need to finish what we can until Friday
we [are>have been] fixing bugs since May | we are fixing bugs reported since May
she [is having>has] three brothers | she is having three brothers over
I [am>was] born in Galle | he is born in every heart
he [is>does] not know the way | he is not known here
[are>do] you believe him | are you believed
is the room [is >]ready | is it true the room is ready
you are joining us, [isn't it>aren't you]? | you are saying it works, isn't it?
they're still here, [isn't it>aren't they]? | they're here, so it's time, isn't it?
he is your cousin, isn't [it>he]? | he is sure the shop is open, isn't it?
she is a doctor, isn't [it>she]? | it is a good idea, isn't it?
she [has>is] 30 years old | she has 30 years of service
he can't [able to >]walk | he isn't able to walk
you'd better [to >]hurry | it is better to hurry
can you [>turn ]off the stove | can you get off the phone
she doesn't know [>how ]to swim | she knows to read the label
remind him [>to ]bring the keys | let him bring the keys
the bank is [close>closed] today | the race is close today
find the [attach>attached] invoice | find the attach button
it is [more cheap>cheaper] than that | it is more long than tall
this is the [most easy>easiest] way | it is the most good natured dog
he is [very>much] taller than me | he is very tall
he is [elder>older] than her | he is my elder brother
the bag is not [enough big>big enough] | there is enough good in him
it was [so>such] a nice trip | it was so a child could reach
the tea is too [much >]sweet | there is too much good in him
we walk [everyday>every day] | these are everyday shoes
neither tea [or>nor] coffee helps | neither of them called or wrote
please [remember>remind] us to pay | please remember us to your mother
she [said>told] a lie | she said the truth was plain
I [made>did] my homework | she made the homework harder
we [did>made] a silly mistake | when did a mistake ever help
please [do>make] the payment today | do the payment options work
he talks very [fastly>fast] | we moved to fastly
there is [no>not] enough time | no, enough is enough
try [an other>another] shop | try the other shop
[borrow>lend] us your ladder | I borrowed them the other day
he [learnt>taught] me how to row | he learnt how to row
get [ride>rid] of it | get a ride of your own
we will [defiantly>definitely] come | she stood there defiantly
check the [calender>calendar] | oil the calender roll
thanks for your [patients>patience] | thanks for your patients' records
it is hard to [breath>breathe] | I am short of breath
we bought [stationary>stationery] for school | we bought stationary bikes
the [principle>principal] amount is due | the principle is sound
they are [planing>planning] to move | they are planing the timber
sorry for the late [replay>reply] | wait for the replay
kindly [advice>advise] us | thanks for the advice
the [whether>weather] is fine | ask whether it is fine
send your [prove>proof] of payment | you must prove it
do you know where [is the bank>the bank is]? | do you know where is best to park?
tell me how much [does it weigh>it weighs] | tell me what is wrong
I wonder when [will the rain stop>the rain will stop] | I wonder, when will the rain stop?
tell me what time [is it>it is] | tell me how is the rice cooked
why [the gate is>is the gate] locked? | why the gate is locked is a mystery
when [my order will>will my order] come? | when the bus is late can you call?
what a [waist>waste] of time | tie it at the waist
"""
ROWS = [line.split(" | ") for line in TABLE.strip().splitlines()]
EDIT = re.compile(r"\[(.*)>(.*)\]")


@pytest.fixture(scope="module")
def changes():
    forms, speller = Forms.read(BUNDLED / "tagger" / "forms.tsv"), Speller(BUNDLED / "spelling")
    return lambda text: [*broken_rules(split(text), forms, speller)]


@pytest.mark.parametrize(("hit", "near_miss"), ROWS)
def test_detects_a_hit_and_allows_its_near_miss(changes, hit, near_miss):
    typed, right = EDIT.sub(r"\1", hit), EDIT.sub(r"\2", hit)
    change, words = changes(typed)[0], split(typed)
    assert [*words[: change.start], *change.words, *words[change.end :]] == split(right)
    assert change.kind in KINDS
    assert changes(right) == changes(near_miss) == []


def test_every_rule_has_a_row():
    hits = [split(EDIT.sub(r"\1", hit)) for hit, _ in ROWS]
    unused = [r for r in RULES if not any(any(Phrasebook([r]).changes(words)) for words in hits)]
    assert [rule.pattern for rule in unused] == []


def test_allows_a_name_that_looks_like_an_error(changes):
    assert changes("we saw the Leafs in Toronto") == []


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("The river rised overnight.", "The river rose overnight."),
        ("The river has rised again.", "The river has risen again."),
        ("He was bited by a crab.", "He was bitten by a crab."),
        ("She stoped at the gate.", "She stopped at the gate."),
    ],
)
def test_an_irregular_verb_gets_the_form_that_its_place_needs(correct, typed, right):
    assert correct(typed) == right
