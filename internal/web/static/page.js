// The theme, the keyboard, and what loads when it is unfolded. Every view works without it.
"use strict";

const root = document.documentElement;
root.classList.add("scripted");
const headerHeight = 54;

// This runs before the first paint. Storage throws where the user has blocked it.
try {
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
} catch {}

// Choosing the system's own theme goes back to following the system.
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) delete root.dataset.theme;
  try {
    localStorage.theme = root.dataset.theme || "";
  } catch {}
}

function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

// load fills an unfolded part from the server. If that fails, its link stays.
async function load(part) {
  if (!part || part.dataset.loaded) return;
  part.dataset.loaded = "yes";
  try {
    const answer = await fetch(part.dataset.load + "&part=1");
    if (!answer.ok) throw new Error(answer.statusText);
    part.replaceChildren(...parse(await answer.text()).body.childNodes);
  } catch {
    delete part.dataset.loaded;
  }
}

function partOf(details) {
  return details.querySelector(":scope > [data-load]");
}

addEventListener("toggle", (e) => e.target.open && load(partOf(e.target)), true);
addEventListener("pointerdown", (e) => {
  const summary = e.target.closest?.("summary");
  if (summary) load(partOf(summary.parentNode)); // so that it is there by the click
});
addEventListener("click", (e) => e.target.closest?.("#theme") && switchTheme());

addEventListener("click", async (e) => {
  const button = e.target.closest?.("[data-copy]");
  if (!button) return;
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command); // which shows what was copied, and serves where there is no clipboard
  await navigator.clipboard?.writeText(command.textContent).catch(() => {});
});

// A filter applies at once, except from the keyboard, which passes through other values on the way.
const filters = ".filters :is(select, [type=date])";
let browsing = false;
addEventListener("change", (e) => {
  if (!e.target.matches(filters)) return;
  // A menu and a date can stand for the same time, and the one that was changed counts.
  for (const other of e.target.form.elements) if (other !== e.target && other.name === e.target.name) other.value = "";
  if (!browsing) e.target.form.requestSubmit();
});
// A page that Back restores has its menus as they were left, and not as they were applied.
addEventListener("pageshow", (e) => e.persisted && document.querySelectorAll("[role=search], .filters").forEach((form) => form.reset()));
addEventListener("pointerdown", () => (browsing = false));
addEventListener("formdata", (e) => {
  if (e.target.method !== "get") return;
  const fields = [...e.formData];
  for (const [name] of fields) e.formData.delete(name);
  for (const [name, value] of fields) if (value !== "") e.formData.set(name, value);
}, true);

// The second click of a double click would send a form twice, or land on the next page's button.
addEventListener("click", (e) => {
  if (!e.target.closest?.("form[method=post] button")) return;
  try {
    const justClicked = Date.now() - sessionStorage.clickedAt < 1000;
    if (e.detail > 1 && justClicked) e.preventDefault();
    sessionStorage.clickedAt = Date.now();
  } catch {}
});

// A memory's limit is in bytes, which maxlength cannot count, and which it would enforce by cutting a paste.
addEventListener("submit", (e) => {
  const box = e.target.querySelector("[data-max-bytes]");
  const bytes = box && new Blob([box.value.trim()]).size;
  if (!box || bytes <= box.dataset.maxBytes) return;
  e.preventDefault();
  box.setCustomValidity(`The text has ${bytes} bytes, and a memory holds at most ${box.dataset.maxBytes}.`);
  box.reportValidity();
});
addEventListener("input", (e) => e.target.setCustomValidity?.(""));

// A notice is said once, and not again on a reload.
{
  const url = new URL(location);
  if (url.searchParams.has("done")) {
    url.searchParams.delete("done");
    history.replaceState(null, "", url);
  }
}

// moveBy focuses the next or previous row, or the first in sight if none has the focus.
function moveBy(step) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());
  const at = rows.indexOf(document.activeElement);
  const next = at < 0 ? rows.find((row) => row.getBoundingClientRect().top > headerHeight) : rows[at + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

const reviewRows = () => [...document.querySelectorAll(".review > li")];

// decide presses a button of the review's chosen row, or else of its first.
function decide(key) {
  const row = document.activeElement.closest(".review > li") ?? reviewRows()[0];
  try {
    if (row) sessionStorage.decidedRow = reviewRows().indexOf(row);
  } catch {}
  row?.querySelector(`[data-key=${key}]`)?.click();
}

// The row that moves up is chosen next. Otherwise the next key would decide one that was passed over.
addEventListener("DOMContentLoaded", () => {
  try {
    const rows = reviewRows();
    rows[Math.min(sessionStorage.decidedRow, rows.length - 1)]?.querySelector("[data-row]").focus();
    delete sessionStorage.decidedRow;
  } catch {}
});

const keys = {
  "/": () => {
    const box = document.querySelector("input[type=search]");
    box?.focus();
    box?.select();
  },
  "?": () => document.getElementById("keys")?.togglePopover(),
  "[": () => document.querySelector("a[rel=prev]")?.click(),
  "]": () => document.querySelector("a[rel=next]")?.click(),
  a: (e) => e.repeat || decide("a"),
  r: (e) => e.repeat || decide("r"),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  t: switchTheme,
};

let going = false;
addEventListener("keydown", (e) => {
  // Some layouts need Alt or AltGr for a bracket.
  if (e.metaKey || (e.ctrlKey && !e.altKey) || (e.altKey && /^[a-z]$/.test(e.key))) return;
  if (e.target.matches(filters)) {
    browsing = true;
    root.classList.remove("scripted"); // which brings the Apply button back
  }
  if (e.target.matches("input, textarea, select")) {
    if (e.key === "Escape") e.target.blur();
    return;
  }
  const place = going && [...document.querySelectorAll("[data-go]")].find((a) => a.dataset.go === e.key);
  going = e.key === "g";
  if (place) {
    place.click();
  } else if (Object.hasOwn(keys, e.key)) {
    e.preventDefault();
    keys[e.key](e);
  }
});
