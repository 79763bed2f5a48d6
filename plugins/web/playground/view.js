// Draws a result. Text reaches the page only as text nodes, never as HTML.

import { describe, say } from "./wording.js";

const SINHALA = /\p{Script=Sinhala}/u;
const LONGEST_QUOTE = 60;
const MARGIN = 8;

export const $ = (id) => document.getElementById(id);

// Each edit's button, and the edit whose readings are open.
const buttons = new Map();
let opened = null;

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

const isChanged = (edit) => edit.text !== edit.typed;
const named = (text) => text.trim() || say("space");
const counted = ({ length }, noun) => say(`${noun}${Math.min(length, 2)}`, length);

export function draw(result, edits, onPick) {
  const reopen = $("readings").matches(":popover-open") && opened;
  const focused = [...buttons].find(([, button]) => button === document.activeElement)?.[0];
  const successor = (old) => edits.find((edit) => edit.start === old?.start && edit.typed === old.typed);
  buttons.clear();
  for (const edit of edits) buttons.set(edit, editButton(edit, onPick));

  const changed = edits.filter(isChanged);
  drawText(result?.original ?? "", edits, result?.flags ?? []);
  fill("warnings", result ? warnings(result) : []);
  fill("changes", changed.map(explanation));
  $("explained").hidden = !changed.length;
  $("status").textContent = result ? summary(result, edits) : "";
  $("note").textContent = result && !edits.length ? whyLeftAlone(result) : "";
  $("copy").disabled = !$("text").value;

  $("readings").togglePopover(false);
  buttons.get(successor(reopen || focused))?.focus({ preventScroll: true });
  if (reopen) buttons.get(successor(reopen))?.click();
}

function drawText(original, edits, flags) {
  const caret = $("text").selectionEnd;
  const cuts = [caret, ...flags.flatMap((flag) => [flag.start, flag.end])].sort((a, b) => a - b);
  const nodes = [];
  let cursor = 0;
  let atCaret = null;

  function add(node, end) {
    node.classList.toggle("flagged", flags.some((flag) => flag.start < end && cursor < flag.end));
    if (end <= caret) atCaret = node;
    nodes.push(node);
    cursor = end;
  }
  function addUntouched(end) {
    for (const cut of [...cuts.filter((at) => at < end), end]) {
      if (cut > cursor) add(element("span", {}, original.slice(cursor, cut)), cut);
    }
  }
  for (const edit of edits) {
    addUntouched(edit.start);
    add(buttons.get(edit), edit.end);
  }
  addUntouched(original.length);
  fill("result", nodes);
  if (document.activeElement === $("text")) scrollResultTo(atCaret);
}

// Moves the result's own box alone, since the page must hold still under the user's typing.
function scrollResultTo(node) {
  const box = $("result").getBoundingClientRect();
  const bottom = node?.getBoundingClientRect().bottom ?? box.top - $("result").scrollTop;
  if (bottom < box.top + 4 * MARGIN || bottom > box.bottom - MARGIN) {
    $("result").scrollTop += bottom - (box.top + box.bottom) / 2;
  }
}

function editButton(edit, onPick) {
  const reason = describe(edit);
  const button = element("button", { className: "edit", title: reason, ariaHasPopup: "dialog" }, edit.text);
  button.classList.toggle("kept", !isChanged(edit));
  button.classList.toggle("doubtful", edit.isDoubtful);
  button.classList.toggle("suggestion", edit.isSuggestion && !isChanged(edit));
  button.lang = SINHALA.test(edit.text) ? "si" : "en";
  if (!edit.text) button.dataset.gone = edit.typed || edit.readings[0];
  if (!edit.text.trim()) button.ariaLabel = reason;
  button.onclick = () => offerReadings(edit, onPick);
  return button;
}

function summary({ language, flags, command }, edits) {
  const toCheck = edits.filter((edit) => edit.isDoubtful);
  const parts = [say(language)];
  if (command !== "moderate") parts.push(counted(edits.filter(isChanged), "changes"));
  if (toCheck.length) parts.push(say("toCheck", toCheck.length));
  if (command === "moderate" || flags.length) parts.push(counted(flags, "flags"));
  return parts.join(" · ");
}

function whyLeftAlone({ command, language, errors }) {
  if (errors.length) return "";
  if (command === "moderate") return say("alone.moderate");
  return say(`alone.${command}.${language}`) ?? say(`alone.${language}`) ?? say("alone");
}

function warnings({ original, flags, errors }) {
  const flagItem = ({ start, end, kind, reason }) => {
    const words = [...original.slice(start, end)];
    const quote = words.slice(0, LONGEST_QUOTE).join("") + (words.length > LONGEST_QUOTE ? "…" : "");
    return element("li", {}, say(`flag.${kind}`, quote) ?? reason);
  };
  return [...flags.map(flagItem), ...errors.map((error) => element("li", {}, say("missed", error.reason)))];
}

function explanation(edit) {
  const typed = element("del", {}, named(edit.typed));
  const text = element("ins", {}, named(edit.text));
  let words = [typed, " → ", text];
  if (!edit.typed) words = [say("added"), text];
  if (!edit.text) words = [say("removed"), typed];
  const className = edit.isDoubtful ? "doubtful" : "";
  return element("li", { className }, ...words, element("small", {}, describe(edit)));
}

function offerReadings(edit, onPick) {
  const option = (text) => {
    const label = text || say(edit.typed ? "remove" : "addNothing");
    const button = element("button", { ariaPressed: text === edit.text }, named(label));
    if (text === edit.typed) button.append(element("small", {}, say("asTyped")));
    button.onclick = () => {
      $("readings").hidePopover();
      buttons.get(edit).focus({ preventScroll: true });
      onPick(edit, text);
    };
    return button;
  };
  opened = edit;
  $("reason").textContent = edit.isSuggestion ? say("suggestion", describe(edit)) : describe(edit);
  fill("choices", edit.readings.map(option));
  $("readings").togglePopover(true);
  placeReadings();
  $("choices").querySelector("[aria-pressed=true]").focus({ preventScroll: true });
}

// Under its word, or above it where there is more room, and never off the screen.
export function placeReadings() {
  const popover = $("readings");
  if (!popover.matches(":popover-open")) return;
  const word = buttons.get(opened).getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const { offsetWidth, offsetHeight } = popover;
  const roomBelow = clientHeight - word.bottom;
  const isAbove = roomBelow < offsetHeight + 2 * MARGIN && word.top > roomBelow;
  const top = isAbove ? word.top - offsetHeight - MARGIN : word.bottom + MARGIN;
  const clamp = (at, limit) => `${Math.max(MARGIN, Math.min(at, limit - MARGIN))}px`;
  popover.style.left = clamp(word.left, clientWidth - offsetWidth);
  popover.style.top = clamp(top, clientHeight - offsetHeight);
}

export function moveFocus(event, back, forward) {
  const step = { [back]: -1, [forward]: 1 }[event.key];
  const targets = [...event.currentTarget.querySelectorAll("button")];
  if (!step || !targets.includes(event.target)) return;
  event.preventDefault();
  targets.at((targets.indexOf(event.target) + step) % targets.length).focus();
}
