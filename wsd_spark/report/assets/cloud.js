// The cloud of a word's occurrences. A dot is read by pointing at it, and pinned by a click, a tap or an arrow key.

let dots = [];
let pointed = null;
let isPinned = false;
let singledOut = null;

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
  byId("legend").replaceChildren(...senses.map(legendButton));
  byId("figure").hidden = !dots.length;
  byId("sentence").replaceChildren(make("span", "quiet", "Point at a dot to read its sentence. Click to keep it."));
  pointed = singledOut = null;
  isPinned = false;
}

function legendButton(sense, number) {
  const button = coloured(make("button", "", titled(sense)), number);
  button.ariaPressed = "false";
  button.onclick = () => {
    singledOut = singledOut === sense ? null : sense;
    for (const other of byId("legend").children) other.ariaPressed = String(other === button && singledOut !== null);
    fadeAllBut(singledOut);
  };
  return button;
}

function fadeAllBut(sense) {
  for (const dot of dots) dot.circle.classList.toggle("faded", sense !== null && dot.sense !== sense);
}

function pointAt(dot, pins) {
  pointed?.circle.classList.remove("pointed");
  [pointed, isPinned] = [dot, pins];
  dot.circle.classList.add("pointed");
  const details = ` probability ${dot.example.p.toFixed(2)}${pins ? " · pinned" : ""}`;
  coloured(byId("sentence"), dot.number).replaceChildren(titled(dot.sense), make("span", "quiet", details), quote(dot.example));
}

function shownDots() {
  const own = dots.filter((dot) => dot.sense === singledOut);
  return own.length ? own : dots;
}

// The nearest dot, since a finger cannot hit a small one.
function dotNear(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("cloud").getScreenCTM().inverse());
  const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
  return shownDots().reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
}

Object.assign(byId("cloud"), {
  onpointermove(event) {
    if (!isPinned && dotNear(event) !== pointed) pointAt(dotNear(event), false);
  },
  onclick(event) {
    pointAt(dotNear(event), !(isPinned && dotNear(event) === pointed));
  },
  onkeydown(event) {
    const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const shown = shownDots();
    if (move) pointAt(shown.at((shown.indexOf(pointed) + move) % shown.length), true);
    if (event.key === "Escape" && pointed) pointAt(pointed, false);
  },
});
