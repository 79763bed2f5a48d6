"""Shows a dozen comments before and after, with the shipped models."""

from rich.console import Console
from rich.text import Text

from nivaradi.bot import Pipeline

COMMENTS = [
    "mama gedara yanawa",
    "oyata kohomada? mn hodin innwa 😊",
    "price eka tikak wadi, but service eka hodai 👍",
    "teacherla hamoma heta enna kiwwa",
    "me 4to eka harima lassanai @nimal",
    "He go to school every day.",
    "We recieved the parcel yesterday, thanks for teh help.",
    "She is engineer and she have two childrens.",
    "Get notes.pdf from kandyrail.lk before 10:30 pm.",
    "naan naalaikku varen",
    "අද කාලගුණය හරිම හොඳයි",
    "you are a stupid idiot",
]


def main() -> None:
    console = Console(soft_wrap=True)
    for result in Pipeline().process_many(COMMENTS):
        console.print(Text.assemble((f"{result.language:<9}", "dim"), result.original))
        after = Text(result.text, "bold green") if result.edits else Text("unchanged", "dim")
        console.print(Text.assemble(("→".center(9), "dim"), after))
        for flag in result.flags:
            console.print(Text(f"{'':9}flagged as {flag.kind}: {flag.reason}", "red"))
        console.print()


if __name__ == "__main__":
    main()
