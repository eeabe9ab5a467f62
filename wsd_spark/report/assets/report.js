// What the address names is shown. Searches and links are steps of the history, each with its own scroll position.

const QUOTED = 2;
const SITE = document.title;
const scrolls = new Map();
let inventory;
let isSearchStep = false;

function percent(share) {
  return share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

function related(name, items) {
  const shown = items.map(({ text, target }) => (target ? link(target, make("bdi", "", text)) : make("bdi", "", text)));
  return items.length ? [make("dt", "", name), make("dd", "", ...shown)] : [];
}

function senseCard(sense, number) {
  const more = sense.examples.slice(QUOTED);
  const card = make("section", "card sense",
    make("h3", "", titled(sense), make("span", "label", sense.label), make("span", "prior", percent(sense.prior))),
    bar([sense.prior, number]),
    make("dl", "",
      ...related("like", sense.like.map((id) => inventory.token(id))),
      ...related("near", sense.near.map((id) => inventory.sense(id))),
      ...related("context", sense.context.map((id) => inventory.token(id)))),
    ...sense.examples.slice(0, QUOTED).map(quote),
    more.length ? make("details", "", make("summary", "quiet", `${more.length} more`), ...more.map(quote)) : "");
  card.onpointerenter = (event) => event.pointerType === "mouse" && fadeAllBut(sense);
  card.onpointerleave = () => fadeAllBut(singledOut);
  return coloured(card, number);
}

function showEntry(heading, facts, senses, notice) {
  document.title = heading ? `${heading} · ${SITE}` : SITE;
  byId("word").replaceChildren(make("bdi", "", heading), make("small", "", facts.join(" · ")));
  byId("notice").textContent = notice;
  byId("senses").replaceChildren(...senses.map(senseCard));
  drawCloud(senses);
  for (const item of byId("words").children) item.ariaCurrent = item.firstChild.textContent === heading ? "true" : null;
}

// Returns the card of the sense that the target names, if it does.
function show(target) {
  const { id, sense } = inventory.find(target);
  if (id === undefined) return showEntry(target, [], [], "This word is not in the model.");
  if (!inventory.holds(id)) return showEntry(target, [], [], "This word is in the model, but too rare for this page. Add it with wsd-spark report --word.");
  const { word, count, senses } = inventory.entry(id);
  const place = sense ? senses.findIndex(({ key, name }) => [sense, `${word}#${sense}`].includes(key) || name === sense) : null;
  const facts = [`${senses.length} ${senses.length === 1 ? "sense" : "senses"}`];
  if (count) facts.push(`${count.toLocaleString("en")} occurrences`);
  showEntry(word, facts, senses, place < 0 ? `The sense ${word}#${sense} is not in the model.` : "");
  const card = byId("senses").children[place ?? -1];
  card?.classList.add("marked");
  return card;
}

function listWords() {
  const query = byId("search").value.trim();
  const ids = query ? inventory.matches(query) : [...inventory.featured.keys()];
  byId("words").replaceChildren(...ids.map((id) => {
    const { word, senses } = inventory.entry(id);
    const shares = bar(...senses.map((sense, number) => [sense.prior, number]));
    return Object.assign(link(word, make("bdi", "", word), shares), { tabIndex: -1 });
  }));
}

function addressed() {
  const written = location.hash.slice(1);
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

function arrive() {
  if (!history.state) history.replaceState(Math.random(), "");
  const card = show(addressed() || inventory.words[inventory.featured.keys().next().value ?? 0]);
  if (scrolls.has(history.state)) scrollTo(0, scrolls.get(history.state));
  else if (card) card.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
}

// However many keys it takes, a search is one step.
function search() {
  history[isSearchStep ? "replaceState" : "pushState"](Math.random(), "", `#${encodeURIComponent(byId("search").value.trim())}`);
  isSearchStep = true;
  listWords();
  arrive();
}

// The list is one stop for the Tab key: the search field, whose arrows lead through it.
function moveInList(event) {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter") isSearchStep = false;
  if (!move) return;
  event.preventDefault();
  const stops = [byId("search"), ...byId("words").children];
  stops[stops.indexOf(event.target) + move]?.focus();
}

const ready = unpack(byId("data").textContent).then((unpacked) => {
  inventory = unpacked;
  history.scrollRestoration = "manual";
  byId("search").oninput = search;
  byId("search").onblur = () => { isSearchStep = false; };
  document.querySelector("nav").onkeydown = moveInList;
  onscroll = () => scrolls.set(history.state, scrollY);
  onpopstate = () => {
    isSearchStep = false;
    arrive();
  };
  listWords();
  arrive();
});
