"use strict";
// Building elements and setting numbers. Text only ever becomes a text node, never markup.

const DATA = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") for (const [key, own] of Object.entries(value)) element.style.setProperty(key, own);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, children);
}

const grouped = (value, digits = 0) => value.toLocaleString("en-US", { maximumFractionDigits: digits });

const counted = (amount, noun) => `${grouped(amount)} ${noun}${amount === 1 ? "" : "s"}`;

function clock(seconds) {
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, Math.floor(seconds) % 60];
  const shown = parts[0] ? parts : parts.slice(1);
  return shown.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
}

const isShortcut = (event) =>
  !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.matches("input, select, textarea");

function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (byId("toast").textContent = ""), 6000);
}

/** The run's folder, as a command takes it. That is the page's own, unless the page was taken out of it. */
function runFolder() {
  const path = decodeURIComponent(location.pathname)
    .replace(/\/[^/]*$/, "")
    .replace(/^\/(?=\w:)/, "");
  const isInRun = location.protocol === "file:" && path.endsWith(`/${DATA.folder}`);
  const folder = isInRun ? (location.host && `//${location.host}`) + path : DATA.folder;
  if (/^[\p{L}\p{N}_./:-]+$/u.test(folder)) return folder;
  return /["$`\\!]/.test(folder) ? `'${folder.replaceAll("'", "'\\''")}'` : `"${folder}"`;
}
