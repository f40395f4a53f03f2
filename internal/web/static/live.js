// Keeps a session up to date from its last page on. It asks for the page again and changes
// only what differs, so the scroll position, the focus, a selection and whatever is unfolded
// all stay as they are. When a page of steps is full, the next is added below it.
"use strict";

// A Watch holds the pages of steps that are in the document, which are elements of the class "steps".
class Watch {
  tags = new Map(); // the ETag of each page, by its first step
  stale = new Set(); // earlier pages that have not been asked for since the session changed

  constructor(session) {
    this.session = session;
    this.first = this.pages()[0].dataset.from;
  }

  pages() {
    return [...this.session.querySelectorAll(".steps")];
  }

  async update() {
    let changed = await this.refresh(this.pages().at(-1).dataset.from);
    for (let next; (next = this.pages().at(-1).dataset.next) && (await this.refresh(next)); ) changed = true;
    const earlier = this.pages().slice(0, -1);
    if (changed) this.stale = new Set(earlier);
    // A late result or a purge can change any page. Those with nothing running take turns.
    const waiting = earlier.filter((page) => this.stale.has(page));
    const settled = waiting.filter((page) => !page.querySelector(".running, .live"));
    for (const page of waiting) {
      if (settled.includes(page) && page !== settled.at(-1)) continue;
      await this.refresh(page.dataset.from);
      this.stale.delete(page);
    }
  }

  // refresh asks for the page that starts at a step, and reports whether it has changed.
  async refresh(from) {
    const old = document.getElementById("steps-" + from);
    const headers = { "If-None-Match": (old && this.tags.get(from)) ?? "" };
    const query = new URLSearchParams(location.search); // which may point out a search's hit
    query.set("from", from);
    query.set("first", this.first);
    const answer = await fetch("?" + query, { headers });
    if ([401, 403, 404].includes(answer.status)) location.reload(); // which says why
    if (answer.status === 304) return false;
    if (!answer.ok) throw new Error(answer.statusText);
    const fresh = parse(await answer.text());
    const page = fresh.getElementById("steps-" + from);
    if (!page) return this.dropFrom(old); // a purge has left fewer steps
    this.tags.set(from, answer.headers.get("ETag"));
    if (old) {
      keepWholeTexts(page);
      patch(old, page);
      const following = this.pages()[this.pages().indexOf(old) + 1];
      if (following && following.dataset.from !== old.dataset.next) this.dropFrom(following);
    } else {
      this.pages().at(-1).after(page);
    }
    if (!page.dataset.next) this.updateFrame(fresh);
    return true;
  }

  dropFrom(page) {
    const at = this.pages().indexOf(page);
    if (at === 0) location.reload();
    if (at > 0) this.pages().slice(at).forEach((gone) => gone.remove());
    return false;
  }

  updateFrame(fresh) {
    document.title = fresh.title;
    this.session.toggleAttribute("data-running", "running" in fresh.getElementById("session").dataset);
    for (const id of ["heading", "aside", "end"]) patch(document.getElementById(id), fresh.getElementById(id));
  }
}

// keepWholeTexts undoes the shortening of texts on a page that has grown large, for those already shown.
function keepWholeTexts(page) {
  for (const fresh of page.querySelectorAll(".say:has(> .more)")) {
    const old = document.getElementById(fresh.id);
    if (old?.dataset.version === fresh.dataset.version) fresh.replaceWith(old.cloneNode(true));
  }
}

// A browser restores a position only within the first page, so the reader's place is kept here.
const placeKey = "place " + location.pathname + location.search;

function savePlace() {
  const rows = [...document.querySelectorAll(".say, .call")];
  const inSight = scrollY > 0 ? rows.find((row) => row.getBoundingClientRect().bottom > headerHeight) : null;
  const unfolded = rows.filter((row) => row.matches(".call:has(> [open])")).map((row) => row.id);
  try {
    sessionStorage[placeKey] = JSON.stringify({ id: inSight?.id, top: inSight?.getBoundingClientRect().top, unfolded });
  } catch {}
}

// savedPlace returns the place on a page that was watched, if Back or a reload has led to it.
function savedPlace() {
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") return null;
  try {
    return JSON.parse(sessionStorage[placeKey]);
  } catch {
    return null;
  }
}

async function restorePlace(place) {
  const calls = place.unfolded.flatMap((id) => document.getElementById(id)?.querySelector("details") ?? []);
  await Promise.all(calls.map((call) => load(partOf(call))));
  for (const call of calls) call.open = true;
  const row = document.getElementById(place.id);
  if (row) scrollBy(0, row.getBoundingClientRect().top - place.top);
}

async function keepWatching(session, place) {
  const [end, news, offline] = ["end", "news", "offline"].map((id) => document.getElementById(id));
  const rows = () => session.querySelectorAll("[id*='step-']").length;
  news.addEventListener("click", () => end.scrollIntoView({ block: "end" }));
  new IntersectionObserver(([seen]) => seen.isIntersecting && (news.hidden = true)).observe(end);

  const watch = new Watch(session);
  async function update() {
    try {
      await watch.update();
      offline.hidden = true;
    } catch {
      offline.hidden = false;
    }
  }
  if (place) {
    await update();
    await restorePlace(place);
  }
  addEventListener("pagehide", savePlace);

  let wake = () => {};
  document.addEventListener("visibilitychange", () => wake()); // a tab that comes back is brought up to date at once
  for (;;) {
    await new Promise((resolve) => setTimeout((wake = resolve), "running" in session.dataset ? 1000 : 3000));
    if (document.hidden) continue;
    const before = rows();
    await update();
    if (rows() > before && end.getBoundingClientRect().top > innerHeight) news.hidden = false;
  }
}

{
  const session = document.querySelector("#session:has(.steps)");
  const place = session && savedPlace();
  if (place || session?.hasAttribute("data-watch")) keepWatching(session, place);
}
