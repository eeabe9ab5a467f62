"use strict";
// Text enters the page only as text nodes, so markup in a corpus is never parsed.

const COLOURS = ["#2a6fdb", "#e8710a", "#1a9e6e", "#c93a8c", "#8759d6", "#b59a00", "#12a5c4", "#d93b30"];
const QUOTED = 2;
const byId = (id) => document.getElementById(id);
const words = new Map(JSON.parse(byId("data").textContent).map((entry) => [entry.word, entry]));
let dots = [];
let pointed = null;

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

function link(word, ...children) {
  return Object.assign(make("a", "", ...children), { href: `#${encodeURIComponent(word)}` });
}

function quote({ text: [before, token, after] }) {
  return Object.assign(make("blockquote", "", before, make("mark", "", token), after), { dir: "auto" });
}

function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

function related(name, items) {
  const shown = items.map((item) => {
    const word = words.has(item) ? item : item.replace(/#\d+$/, "");
    return words.has(word) ? link(word, make("bdi", "", item)) : make("bdi", "", item);
  });
  return items.length ? [make("dt", "", name), make("dd", "", ...shown)] : [];
}

function senseCard(sense, number) {
  const more = sense.examples.slice(QUOTED);
  const card = make("section", "card sense",
    make("h3", "", make("bdi", "key", sense.key), make("span", "label", sense.label), make("span", "prior", percent(sense.prior))),
    bar([sense.prior, number]),
    make("p", "", sense.gloss),
    make(
      "dl",
      "",
      ...related("like", sense.substitutes),
      ...related("near", sense.neighbours),
      ...related("context", sense.context_words),
    ),
    ...sense.examples.slice(0, QUOTED).map(quote),
    more.length ? make("details", "", make("summary", "quiet", `${more.length} more`), ...more.map(quote)) : "");
  card.onmouseenter = () => dots.forEach((dot) => dot.circle.classList.toggle("faded", dot.sense !== sense));
  card.onmouseleave = () => dots.forEach((dot) => dot.circle.classList.remove("faded"));
  return coloured(card, number);
}

function drawCloud(senses) {
  const cloud = byId("cloud");
  const { width, height } = cloud.viewBox.baseVal;
  dots = senses.flatMap((sense, number) => sense.examples.filter((example) => example.at).map((example) => {
    const [x, y] = [width, height].map((size, axis) => 12 + (size - 24) * example.at[axis] / 1000);
    const circle = coloured(document.createElementNS(cloud.namespaceURI, "circle"), number);
    for (const [name, value] of Object.entries({ cx: x, cy: y, r: 5.5 })) circle.setAttribute(name, value);
    return { x, y, circle, sense, number, example };
  }));
  cloud.replaceChildren(...dots.map((dot) => dot.circle));
  byId("figure").hidden = !dots.length;
  byId("sentence").replaceChildren(make("span", "quiet", "Point at a dot to read its sentence."));
  pointed = null;
}

function pointAt(dot) {
  if (dot === pointed) return;
  pointed?.circle.classList.remove("pointed");
  pointed = dot;
  dot.circle.classList.add("pointed");
  coloured(byId("sentence"), dot.number).replaceChildren(
    make("bdi", "key", dot.sense.key), make("span", "quiet", ` probability ${dot.example.p.toFixed(2)}`), quote(dot.example));
}

// The nearest dot, since a finger cannot hit a small one.
function pointNear(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("cloud").getScreenCTM().inverse());
  const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
  pointAt(dots.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best)));
}

function step(event) {
  const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (move) pointAt(dots.at((dots.indexOf(pointed) + move) % dots.length));
}

const links = new Map([...words.values()].map(({ word, senses }) => [
  word, link(word, make("bdi", "", word), bar(...senses.map((sense, number) => [sense.prior, number]))),
]));

function show(entry) {
  if (!entry) return;
  const n = entry.senses.length;
  const facts = [`${n} ${n === 1 ? "sense" : "senses"}`, ...(entry.count ? [`${entry.count.toLocaleString("en")} occurrences`] : [])];
  byId("word").replaceChildren(make("bdi", "", entry.word), make("small", "", facts.join(" · ")));
  byId("senses").replaceChildren(...entry.senses.map(senseCard));
  drawCloud(entry.senses);
  links.forEach((element, word) => { element.ariaCurrent = word === entry.word ? "true" : null; });
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Lists the words that hold the query, the word itself first and then those that start with it.
function search() {
  const query = plain(byId("search").value.trim().replace(/#\d*$/, ""));
  const rank = (word) => (plain(word) === query ? 0 : plain(word).startsWith(query) ? 1 : 2);
  const found = [...words.keys()].filter((word) => plain(word).includes(query)).sort((a, b) => rank(a) - rank(b));
  byId("words").replaceChildren(...found.map((word) => links.get(word)));
  byId("absent").hidden = found.length > 0;
  return words.get(found[0]);
}

function showLinked() {
  show([...words.values()].find(({ word }) => links.get(word).hash === location.hash) ?? words.values().next().value);
}

byId("search").oninput = () => {
  const entry = search();
  if (entry) history.replaceState(null, "", links.get(entry.word).hash);
  show(entry);
};
Object.assign(byId("cloud"), { onpointermove: pointNear, onpointerdown: pointNear, onkeydown: step });
window.onhashchange = showLinked;
search();
showLinked();
