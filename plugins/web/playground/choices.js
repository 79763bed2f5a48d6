// The readings that the user picked. Each is tied to a range of the text, and moves with it.
// Offsets here count UTF-16 units, as a string's do.

const TWO_LETTERS = /^[\p{L}\p{M}\p{N}]{2}$/u;

const overlaps = (a, b) => a.start < b.end && b.start < a.end;
const sameRange = (a, b) => a.start === b.start && a.end === b.end;
const splitsWord = (text, at) => at > 0 && TWO_LETTERS.test(text.slice(at - 1, at + 1));

// What an input replaced. The texts alone cannot say which "mama" of "mama mama" is new, so the
// range must also cover the old selection and reach the new caret.
export function findChange(before, after, selectionStart = Infinity, caret = 0) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  let tail = 0;
  const longestTail = Math.min(shorter, after.length - caret);
  while (tail < longestTail && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (start < Math.min(shorter - tail, selectionStart) && before[start] === after[start]) start++;
  return { start, end: before.length - tail, growth: after.length - before.length };
}

// Where the choices are after a change. Those that it overwrote are gone.
export function move(choices, change) {
  const isErased = ({ start, end }) =>
    start === end && change.start < change.end && change.start <= start && end <= change.end;
  return choices
    .filter((choice) => !overlaps(choice, change) && !isErased(choice))
    .map((choice) =>
      choice.start < change.end
        ? choice
        : { ...choice, start: choice.start + change.growth, end: choice.end + change.growth },
    );
}

export function choose(choices, choice) {
  return [...choices.filter((other) => !overlaps(other, choice) && !sameRange(other, choice)), choice];
}

// A choice rests while letters typed next to it make another word of it.
export function inForce(choices, text, edits) {
  const isWhole = ({ start, end }) => start < end && !splitsWord(text, start) && !splitsWord(text, end);
  return choices.filter(
    (choice) =>
      text.slice(choice.start, choice.end) === choice.typed &&
      (isWhole(choice) || edits.some((edit) => sameRange(edit, choice))),
  );
}

// Whether an edit joins the chosen word to its neighbour, as "office ekata" becomes one word.
export function isStraddled(choice, edits) {
  return edits.some((edit) => overlaps(edit, choice) && (edit.start < choice.start || edit.end > choice.end));
}

// The edits in order, with each choice in place of those that it covers.
export function overlay(edits, choices) {
  const chosen = choices.map((choice) => {
    const offered = edits.find((edit) => sameRange(edit, choice))?.readings ?? [];
    return { ...choice, readings: [...new Set([...choice.readings, ...offered])] };
  });
  return chosen.reduce(choose, edits).sort((a, b) => a.start - b.start || a.end - b.end);
}
