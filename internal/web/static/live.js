// Keeps a session's last page up to date. It asks for the page again and changes
// only what differs, so the scroll position, the focus, a selection and whatever
// is unfolded all stay as they are.
"use strict";

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.dataset.loaded) {
    if (old.dataset.version === fresh.dataset.version) return;
    // The call has changed. What the reader unfolded inside it is unfolded again.
    old.dataset.version = fresh.dataset.version;
    delete old.dataset.loaded;
    const open = [...old.querySelectorAll("details")].map((d) => d.open);
    load(old).then(() => old.querySelectorAll("details").forEach((d, i) => (d.open = Boolean(open[i]))));
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

// patchChildren pairs children by id, or else by tag and order. A node that stays
// is never moved without need, since that would take the focus from it.
function patchChildren(old, fresh) {
  const key = (node) => node.nodeName + "#" + (node.id ?? "");
  const waiting = Map.groupBy(elementsAndWords(old), key);
  const pairs = elementsAndWords(fresh).map((node) => [waiting.get(key(node))?.shift(), node]);
  for (const gone of [...waiting.values()].flat()) gone.remove();
  let at = old.firstChild;
  for (const [kept, node] of pairs) {
    while (at && isLayout(at)) at = at.nextSibling;
    if (kept && kept === at) at = at.nextSibling;
    else old.insertBefore(kept ?? node, at);
    if (kept) patch(kept, node);
  }
}

// isLayout reports whether a node is only a line break between a template's tags.
function isLayout(node) {
  return node.nodeType === Node.TEXT_NODE && /^\s*\n\s*$/.test(node.nodeValue) && !node.parentNode.closest(".prose, pre");
}

function elementsAndWords(parent) {
  return [...parent.childNodes].filter((node) => !isLayout(node));
}

async function watch(session) {
  const [story, end, news, offline] = ["story", "end", "news", "offline"].map((id) => document.getElementById(id));
  const rows = () => story.querySelectorAll("[id*='step-']").length;
  news.addEventListener("click", () => end.scrollIntoView({ block: "end" }));
  new IntersectionObserver(([seen]) => seen.isIntersecting && (news.hidden = true)).observe(end);

  // The address is kept when the page is full, so that its last calls get their results.
  const url = session.dataset.watch;
  for (let tag = ""; ; ) {
    await new Promise((wake) => setTimeout(wake, "running" in session.dataset ? 1000 : 3000));
    if (document.hidden) continue;
    try {
      const answer = await fetch(url, { headers: { "If-None-Match": tag } });
      if ([401, 403, 404].includes(answer.status)) return location.reload(); // which says why
      offline.hidden = answer.status < 400;
      if (answer.status !== 200) continue;
      const before = rows();
      const fresh = parse(await answer.text());
      document.title = fresh.title;
      patch(session, fresh.getElementById("session"));
      tag = answer.headers.get("ETag");
      if (rows() > before && end.getBoundingClientRect().top > innerHeight) news.hidden = false;
    } catch {
      offline.hidden = false;
    }
  }
}

{
  const session = document.querySelector("#session[data-watch]");
  if (session) watch(session);
}
