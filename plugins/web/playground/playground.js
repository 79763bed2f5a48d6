// Sends the text to the API as it is typed, and answers the page's controls.

import { choose, findChange, inForce, isStraddled, move, overlay } from "./choices.js";
import { $, draw, moveFocus, placeReadings } from "./view.js";
import { say, switchLanguage, translatePage } from "./wording.js";

const EXAMPLES = [
  "mama heta gedara yanawa. oyath enawada?\nShe go to the libary evry day.",
  "me phone eke price eka kiyada? www.example.lk eken balanna 🙏",
  "I have recieved your message and i will replies tomorow.",
];
const DOUBTFUL_BELOW = 0.8;
const TIMEOUT_MS = 10_000;
const RETRY_MS = 3_000;
const RETRY_STATUSES = [429, 502, 503];

// The result on show, and the user's choices at their places in its text.
let result = null;
let choices = [];
// The text box as last seen, and what has changed in it since the result on show.
let typed = "";
let changes = [];
let selectionStart = 0;

let updating = null;
let isOutdated = false;
let failure = null;
let retryTimer, copyTimer;
let examplesShown = 0;

const command = () => $("options").elements.command.value;
const chosenFor = (some, mode) => some.filter((choice) => choice.command === mode);

function currentEdits() {
  if (!result) return [];
  return overlay(result.edits, inForce(chosenFor(choices, result.command), result.original, result.edits));
}

function show() {
  draw(result, currentEdits(), (edit, text) => {
    choices = choose(choices, { ...edit, text, isDoubtful: false, command: result.command });
    show();
  });
  $("mode").textContent = say(`mode.${command()}`);
  $("failure").hidden = !failure || failure.status === 401;
  $("cause").textContent = failure ? (say(failure.word) ?? failure.message) : "";
  $("result").classList.toggle("stale", Boolean(failure));
}

function refresh() {
  isOutdated = true;
  updating ??= update().finally(() => (updating = null));
}

// One request at a time, so that answers cannot cross and fast typing cannot fill the queue.
async function update() {
  $("result").ariaBusy = true;
  while (isOutdated) {
    isOutdated = false;
    clearTimeout(retryTimer);
    const sent = [...changes];
    const moved = () => sent.reduce(move, choices);
    try {
      result = await processAround(typed, chosenFor(moved(), command()));
      [choices, changes, failure] = [moved(), changes.slice(sent.length), null];
    } catch (error) {
      failure = error;
      if (error.mayPass) retryTimer = setTimeout(refresh, RETRY_MS);
      else result = null;
    }
    show();
  }
  $("result").ariaBusy = false;
}

// If an edit would swallow a chosen word, the server is asked again to work around that word.
async function processAround(text, chosen) {
  if (!text) return null;
  const first = await process(text, []);
  const swallowed = inForce(chosen, text, first.edits).filter((choice) => isStraddled(choice, first.edits));
  return swallowed.length ? process(text, swallowed) : first;
}

async function process(text, ranges) {
  const codePoints = (offset) => [...text.slice(0, offset)].length;
  const request = {
    text,
    command: command(),
    keep_english: $("keep-english").checked,
    spell_english: $("spell-english").checked,
    protected: ranges.map(({ start, end }) => [codePoints(start), codePoints(end)]),
  };
  const token = sessionStorage.getItem("token");
  let response, answer;
  try {
    response = await fetch("v1/process", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(request),
      // A long text may rightly take longer.
      signal: AbortSignal.timeout(TIMEOUT_MS + text.length),
    });
    answer = await response.json();
  } catch (error) {
    throw { word: error.name === "TimeoutError" ? "timedOut" : "unreachable", mayPass: true };
  }
  const { status } = response;
  showSignIn(status === 401, Boolean(token));
  if (!response.ok) throw { status, message: answer.error?.reason, mayPass: RETRY_STATUSES.includes(status) };
  return { ...parse(answer), command: request.command };
}

function parse(answer) {
  // The API's offsets count code points, and a string's count UTF-16 units.
  const units = [0];
  for (const character of answer.original) units.push(units.at(-1) + character.length);
  const placed = (item) => ({ ...item, start: units[item.start], end: units[item.end] });
  const read = (isSuggestion) => (edit) => {
    const typed = answer.original.slice(edit.start, edit.end);
    const readings = [...new Set([edit.replacement, ...(edit.alternatives ?? []), typed])];
    const isDoubtful = isSuggestion || (edit.score ?? 1) < DOUBTFUL_BELOW;
    return { ...edit, typed, readings, text: isSuggestion ? typed : edit.replacement, isSuggestion, isDoubtful };
  };
  const edits = [...answer.edits.map(placed).map(read(false)), ...answer.suggestions.map(placed).map(read(true))];
  return { ...answer, edits, flags: answer.flags.map(placed) };
}

function showSignIn(isNeeded, wasRefused) {
  if (!isNeeded && $("sign-in").contains(document.activeElement)) $("text").focus();
  if (!isNeeded) $("token").value = "";
  $("sign-in").hidden = !isNeeded;
  $("token").ariaInvalid = isNeeded && wasRefused;
  $("wrong-token").hidden = !(isNeeded && wasRefused);
}

function resultText() {
  let text = "";
  let cursor = 0;
  for (const edit of currentEdits()) {
    text += result.original.slice(cursor, edit.start) + edit.text;
    cursor = edit.end;
  }
  return text + result.original.slice(cursor);
}

async function writeToClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page reached over plain HTTP from another machine, such as a phone, has no clipboard API.
    const holder = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
    $("copy").after(holder);
    holder.select();
    const isCopied = document.execCommand("copy");
    holder.remove();
    $("copy").focus();
    return isCopied;
  }
}

$("copy").onclick = async () => {
  clearTimeout(copyTimer);
  $("copy").textContent = say("copying");
  await updating;
  const isCopied = result && !failure && (await writeToClipboard(resultText()));
  $("copy").textContent = say(isCopied ? "copied" : "notCopied");
  copyTimer = setTimeout(() => ($("copy").textContent = say("copy")), 2500);
};

$("text").onbeforeinput = () => (selectionStart = $("text").selectionStart);
$("text").oninput = (event) => {
  // Undo and redo act wherever they must, and not at the caret.
  const hints = event.inputType?.startsWith("history") ? [] : [selectionStart, $("text").selectionEnd];
  changes.push(findChange(typed, $("text").value, ...hints));
  typed = $("text").value;
  $("copy").disabled = !typed;
  refresh();
};
$("example").onclick = () => {
  $("text").focus();
  $("text").select();
  selectionStart = 0;
  // Setting `value` would empty the browser's undo history.
  document.execCommand("insertText", false, EXAMPLES[examplesShown++ % EXAMPLES.length]);
};
$("options").onchange = ({ target }) => {
  if (target.type === "checkbox") {
    for (const box of [$("keep-english"), $("spell-english")]) box.checked &&= box === target;
  }
  $("mode").textContent = say(`mode.${command()}`);
  refresh();
};
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  // Whatever is typed next replaces a wrong token.
  $("token").focus();
  $("token").select();
  refresh();
};
$("language").onclick = () => {
  switchLanguage();
  show();
};
$("retry").onclick = refresh;
$("result").onkeydown = (event) => moveFocus(event, "ArrowLeft", "ArrowRight");
$("choices").onkeydown = (event) => moveFocus(event, "ArrowUp", "ArrowDown");
addEventListener("scroll", placeReadings, true);
addEventListener("resize", placeReadings);

// After Back, the browser restores the form by itself, but only once this script has run.
addEventListener("pagehide", () => {
  sessionStorage.setItem("left", JSON.stringify({ typed, choices: changes.reduce(move, choices) }));
});
addEventListener("pageshow", () => {
  const left = JSON.parse(sessionStorage.getItem("left"));
  typed = $("text").value;
  [result, choices, changes] = [null, left?.typed === typed ? left.choices : [], []];
  show();
  refresh();
});
translatePage();
