"use strict";
// Text enters the page only as text nodes, so markup in a corpus is never parsed.

const COLOURS = ["#2a6fdb", "#e8710a", "#1a9e6e", "#c93a8c", "#8759d6", "#b59a00", "#12a5c4", "#d93b30"];
const byId = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function coloured(element, number) {
  element.style.setProperty("--sense", COLOURS[number] ?? `hsl(${number * 137.5} 45% 52%)`);
  return element;
}

function bar(...shares) {
  return make("div", "bar", ...shares.map(([prior, number]) => {
    const part = coloured(make("i"), number);
    part.style.width = `${100 * prior}%`;
    return part;
  }));
}

function link(target, ...children) {
  return Object.assign(make("a", "", ...children), { href: `#${encodeURIComponent(target)}` });
}

function quote({ text: [before, token, after] }) {
  return Object.assign(make("blockquote", "", before, make("mark", "", token), after), { dir: "auto" });
}

function titled({ key, name }) {
  return make("bdi", "key", name ? `${key} (${name})` : key);
}
