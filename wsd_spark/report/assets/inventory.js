// The words and senses that `report/entries.py` packs.

const MOST_MATCHES = 100;
const plain = (text) => (/^[ -~]*$/.test(text) ? text : text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'")).toLowerCase();

async function unpack(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = characters.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Inventory((await new Response(stream).text()).split("\n"));
}

class Inventory {
  constructor(lines) {
    const { words, vocabulary, senseCounts, forms, featured } = JSON.parse(lines[0]);
    this.lines = lines.slice(1);
    this.words = words;
    this.vocabulary = vocabulary ?? words;
    this.featured = new Map(featured);
    this.ids = new Map(forms);
    words.forEach((word, id) => this.ids.set(word, id));
    this.wordOfSense = [];
    senseCounts.forEach((count, id) => {
      while (count--) this.wordOfSense.push(id);
    });
  }

  holds(id) {
    return Boolean(this.lines[id]);
  }

  entry(id) {
    const word = this.words[id];
    const [count, ...rows] = JSON.parse(this.lines[id]);
    const senses = rows.map(([key, label, name, prior, like, near, context], place) => ({
      key: typeof key === "number" ? `${word}#${key}` : key,
      examples: this.featured.get(id)?.[place] ?? [],
      label, name, prior, like, near, context,
    }));
    return { word, count, senses };
  }

  // Its key and what leads to it, unless the page lacks its word.
  sense(id) {
    const word = this.wordOfSense[id];
    if (!this.holds(word)) return { text: this.words[word] };
    const { key } = this.entry(word).senses[id - this.wordOfSense.indexOf(word)];
    return { text: key, target: key.startsWith(`${this.words[word]}#`) ? key : `${this.words[word]}#${key}` };
  }

  token(id) {
    const text = this.vocabulary[id];
    return { text, target: this.holds(this.ids.get(text)) ? text : undefined };
  }

  // The word that someone means by a spelling, and which of its senses if the spelling names one.
  find(typed) {
    const spelling = typed.trim().replace(/\s+/g, " ").normalize("NFC");
    const idOf = (word) => this.ids.get(word) ?? this.ids.get(word.toLowerCase().replaceAll("’", "'"));
    if (idOf(spelling) !== undefined) return { id: idOf(spelling) };
    for (let mark = spelling.lastIndexOf("#"); mark > 0; mark = spelling.lastIndexOf("#", mark - 1)) {
      const id = idOf(spelling.slice(0, mark));
      if (id !== undefined) return { id, sense: spelling.slice(mark + 1) };
    }
    return {};
  }

  // The words that start with a query, and then those that hold it.
  matches(typed) {
    this.plainWords ??= this.words.map(plain);
    const query = plain(typed.trim().replace(/#\d*$/, ""));
    const ranks = [[], [], []];
    this.plainWords.forEach((word, id) => {
      const place = word.indexOf(query);
      if (place >= 0 && this.holds(id)) ranks[word === query ? 0 : place ? 2 : 1].push(id);
    });
    return ranks.flat().slice(0, MOST_MATCHES);
  }
}
