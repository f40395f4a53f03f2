// Makes a part of the document like a fresh copy of it, by changing only what differs.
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
