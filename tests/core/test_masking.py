import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.bot.settings import Command
from nivaradi.processors import MAX_MESSAGE_LENGTH, Link, Message, Span
from nivaradi.processors.edits import apply_edits
from nivaradi.processors.mask import mask_text
from tests.support import run_cli

DETAILS = {
    "0771234567": "[PHONE]",
    "077 123 4567": "[PHONE]",
    "077-1234567": "[PHONE]",
    "077.123.4567": "[PHONE]",
    "+94 77 123 4567": "[PHONE]",
    "(+94) 771234567": "[PHONE]",
    "+94 (0)77 123 4567": "[PHONE]",
    "0094771234567": "[PHONE]",
    "(011) 234 5678": "[PHONE]",
    "０７７１２３４５６７": "[PHONE]",
    "077/1234567": "[PHONE]",
    "077\u200b1234567": "[PHONE]",
    "77 123 4567": "[PHONE]",
    "853400937-V": "[NIC]",
    "amal @ gmail.com": "[EMAIL]",
    "amal%40example.com": "[EMAIL]",
    "853400937V": "[NIC]",
    "856400937 v": "[NIC]",
    "198534000937": "[NIC]",
    "4111 1111 1111 1111": "[CARD]",
    "5500-0000-0000-0004": "[CARD]",
    "378282246310005": "[CARD]",
    "amal.perera+bus@example.com": "[EMAIL]",
    "0771234567@example.lk": "[EMAIL]",
}


@pytest.mark.parametrize(("detail", "placeholder"), DETAILS.items())
def test_masks(detail, placeholder):
    assert mask_text(f"mage eka {detail}, hari da") == f"mage eka {placeholder}, hari da"


@pytest.mark.parametrize(
    "text",
    [
        "Rs. 1,500,000/=",
        "2024-01-15 10:30",
        "07.12.2024 10",
        "order 1234567890",
        "4111 1111 1111 1112",
        "859990937V",
        "@amal_perera",
        "marks 78 65 100 92",
        "77.123.45.67",
        "0.771234567",
        "Rs 770000000",
        "order 202405121030",
        "logo@2x.png",
        "scores 71 72 73 74",
    ],
)
def test_leaves_other_numbers_alone(text):
    assert mask_text(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("0771234567 0712345678", "[PHONE] [PHONE]"),
        ("0771234567/0712345678", "[PHONE]/[PHONE]"),
        ("0771234567ta 5k danna", "[PHONE]ta 5k danna"),
        ("Rs 500 0771234567", "Rs 500 [PHONE]"),
        ("4111111111111111 12 28", "[CARD] 12 28"),
        ("https://wa.me/94771234567", "https://wa.me/[PHONE]"),
        ("`call(0771234567)`", "`call([PHONE])`"),
    ],
)
def test_finds_a_detail_whatever_stands_beside_it(pipeline, text, masked):
    assert pipeline.process(text, "normalize", mask=True).text == masked


@given(
    st.sampled_from(["mata call ekak denna ", "She have sent it to ", "idiot ", "<b>", ""]),
    st.sampled_from(sorted(DETAILS)),
    st.sampled_from([" ikmanata", ". We recieved it.", "\n", ""]),
    st.sampled_from(Command),
)
def test_no_field_of_a_result_holds_the_detail(pipeline, before, detail, after, command):
    result = pipeline.process(before + detail + after, command, mask=True)
    assert result.original == before + DETAILS[detail] + after
    assert DETAILS[detail] in result.text
    assert detail not in result.to_json().decode()
    assert apply_edits(result.original, result.edits) == result.text


def test_another_spelling_of_a_masked_value_goes_from_the_same_row(tmp_path):
    (path := tmp_path / "in.csv").write_text(
        "phone,other,text\n+94771234567,0712345678,077 123 4567\n"
    )
    done = run_cli("normalize", "--mask", "-i", path)
    assert done.stdout.splitlines()[1].startswith("[PHONE],0712345678,[PHONE],")


def test_masking_is_off_until_a_setting_asks_for_it():
    assert run_cli("normalize", "0771234567").stdout == "0771234567\n"
    assert run_cli("normalize", "0771234567", pipeline__mask=True).stdout == "[PHONE]\n"


def test_naming_the_stage_masks_before_all_others_and_in_every_command():
    done = run_cli("normalize", "--json", "0771234567", pipeline__stages="route,normalize,mask")
    assert "0771234567" not in done.stdout


@pytest.mark.parametrize("tail", ["x" * MAX_MESSAGE_LENGTH, "\udc80"], ids=["long", "not text"])
def test_a_refused_message_is_withheld(pipeline, tail):
    result = pipeline.process(f"0771234567 {tail}", mask=True)
    assert result.refusal
    assert (result.original, result.text) == ("", "")


def test_what_the_source_marked_follows_the_masked_text(pipeline):
    options = pipeline.settings.options(mask=True, denied_links=["bad.example"])
    text = "077 123 4567 mama heta enawa"
    message = Message(text, None, options, (Span(13, 17, "code"),), (Link(18, 22, "bad.example"),))
    [result] = pipeline.run([message])
    assert result.text.startswith("[PHONE] mama හෙට")
    [flag] = [flag for flag in result.flags if flag.kind == "link"]
    assert result.original[flag.start : flag.end] == "heta"
