// Text reaches the page only as text nodes, never as HTML.

const EXAMPLES = [
  "mama heta gedara yanawa. oyath enawada?\nShe go to the libary evry day.",
  "me phone eke price eka kiyada? www.example.lk eken balanna 🙏",
  "I have recieved your message and i will replies tomorow.",
];
const SINHALA = /\p{Script=Sinhala}/u;

const $ = (id) => document.getElementById(id);
const capitalized = (words) => words[0].toUpperCase() + words.slice(1).replaceAll("_", " ");
const visible = (text) => text.trim() || (text ? "␣" : "∅");

// The result in order: a string for untouched text, an object for each edit.
let pieces = [];
// Readings that the user picked, kept while they go on typing.
const picked = new Map();
let busy = false;
let outdated = false;
let examplesShown = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fill(id, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  $(id).replaceChildren(fragment);
}

// One request at a time, so that answers cannot cross and fast typing cannot fill the queue.
async function refresh() {
  outdated = true;
  if (busy) return;
  busy = $("copy").disabled = true;
  while (outdated) {
    outdated = false;
    try {
      show(await process($("text").value));
    } catch (error) {
      show(null, error.message);
    }
  }
  busy = false;
  $("copy").disabled = !pieces.length;
}

async function process(text) {
  if (!text) return null;
  const token = sessionStorage.getItem("token");
  const command = $("options").elements.command.value;
  let response, answer;
  try {
    response = await fetch("v1/process", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ text, command, keep_english: $("keep-english").checked }),
    });
    answer = await response.json();
  } catch {
    throw new Error("The server does not answer. Is nivaradi serve running?");
  }
  $("sign-in").hidden = response.status !== 401;
  if (!response.ok) throw new Error(answer.error.reason);
  return answer;
}

function show(result, failure) {
  $("readings").togglePopover(false);
  if (!$("text").value) picked.clear();
  // The API's offsets count code points, and a string's count UTF-16 units.
  const points = [...(result?.original ?? "")];
  const slice = (start, end) => points.slice(start, end).join("");
  pieces = result ? cut(result.edits, slice) : [];
  fill("result", pieces.map((piece) => (piece.key ? mark(piece) : piece)));
  explain();
  const warnings = result
    ? [
        ...result.flags.map((f) => `${capitalized(f.kind)} in “${slice(f.start, f.end)}”: ${f.reason}`),
        ...result.errors.map((error) => capitalized(error.reason)),
      ]
    : [failure].filter(Boolean);
  fill("warnings", warnings.map((warning) => element("li", {}, warning)));
  $("status").textContent = result ? summary(result) : "";
}

function cut(edits, slice) {
  const seen = new Map();
  let cursor = 0;
  const cutPieces = edits.flatMap((edit) => {
    const typed = slice(edit.start, edit.end);
    const before = slice(cursor, edit.start);
    cursor = edit.end;
    // Offsets move as the user types, so an edit is known as the nth of its words.
    const words = JSON.stringify([typed, typed ? "" : edit.replacement]);
    seen.set(words, (seen.get(words) ?? 0) + 1);
    const readings = [...new Set([edit.replacement, ...(edit.alternatives ?? []), typed])];
    const reason = edit.reason ?? capitalized(edit.kind);
    return [before, { key: words + seen.get(words), typed, readings, reason }];
  });
  return [...cutPieces, slice(cursor)];
}

function reading(piece) {
  const choice = picked.get(piece.key);
  return piece.readings.includes(choice) ? choice : piece.readings[0];
}

function summary({ language, edits, flags }) {
  const count = ({ length }, noun) => `${length || "no"} ${noun}${length === 1 ? "" : "s"}`;
  const moderating = $("options").elements.command.value === "moderate";
  const name = language === "other" ? "Other language" : capitalized(language);
  return `${name} · ${moderating ? count(flags, "flag") : count(edits, "change")}`;
}

const tone = (edit) => (SINHALA.test(edit.readings[0]) ? "edit sinhala" : "edit");

function mark(edit) {
  const text = reading(edit);
  const button = element("button", { className: tone(edit), title: edit.reason, ariaHasPopup: "dialog" });
  button.textContent = text;
  button.classList.toggle("kept", text === edit.typed);
  if (SINHALA.test(text)) button.lang = "si";
  if (!text) button.dataset.gone = edit.typed || edit.readings[0];
  if (!text.trim()) button.ariaLabel = edit.reason;
  button.onclick = () => offerReadings(edit, button);
  return button;
}

function explain() {
  const changed = pieces.filter((piece) => piece.key && reading(piece) !== piece.typed);
  const item = (edit) =>
    element(
      "li",
      { className: tone(edit) },
      element("del", {}, visible(edit.typed)),
      " → ",
      element("ins", {}, visible(reading(edit))),
      element("small", {}, edit.reason),
    );
  fill("changes", changed.map(item));
  $("explained").hidden = !changed.length;
}

function offerReadings(edit, anchor) {
  const choice = (text) => {
    const button = element("button", { ariaPressed: text === reading(edit) }, visible(text));
    if (text === edit.typed) button.append(element("small", {}, "as typed"));
    button.onclick = () => {
      picked.set(edit.key, text);
      $("readings").hidePopover();
      const marked = mark(edit);
      anchor.replaceWith(marked);
      marked.focus();
      explain();
    };
    return button;
  };
  const popover = $("readings");
  $("reason").textContent = edit.reason;
  fill("choices", edit.readings.map(choice));
  popover.togglePopover(true);
  const { left, bottom } = anchor.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - popover.offsetWidth - 8;
  popover.style.left = `${scrollX + Math.max(8, Math.min(left, rightmost))}px`;
  popover.style.top = `${scrollY + bottom + 6}px`;
  popover.querySelector("[aria-pressed=true]").focus();
}

function moveFocus(event, back, forward) {
  const step = { [back]: -1, [forward]: 1 }[event.key];
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  if (!step || !buttons.includes(event.target)) return;
  event.preventDefault();
  buttons.at((buttons.indexOf(event.target) + step) % buttons.length).focus();
}

async function copy() {
  const text = pieces.map((piece) => (piece.key ? reading(piece) : piece)).join("");
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page reached over plain HTTP from another machine, such as a phone, has no clipboard API.
    const holder = element("textarea", { value: text, readOnly: true });
    $("result").after(holder);
    holder.select();
    document.execCommand("copy");
    holder.remove();
    $("copy").focus();
  }
  $("copy").textContent = "Copied";
  setTimeout(() => ($("copy").textContent = "Copy"), 1500);
}

$("text").oninput = $("options").onchange = refresh;
$("copy").onclick = copy;
$("result").onkeydown = (event) => moveFocus(event, "ArrowLeft", "ArrowRight");
$("choices").onkeydown = (event) => moveFocus(event, "ArrowUp", "ArrowDown");
$("example").onclick = () => {
  $("text").value = EXAMPLES[examplesShown++ % EXAMPLES.length];
  refresh();
};
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  $("token").value = "";
  $("text").focus();
  refresh();
};
// A browser may have restored the form.
refresh();
