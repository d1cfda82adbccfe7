// Search the places that chapters/_ext/places.py lists, with MiniSearch.
const MAX_RESULTS = 40, SNIPPET = 220, MATHS = /\\\(.*?\\\)/;
const SMALL_WORDS = new Set("a an and are do does fl how i in is it of on the to what when why".split(" "));

// A number such as 5.1 or B.2 is one word.
const tokenize = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").match(/\b(?:\d+|[a-h])\.\d+|[\p{L}\d]+/giu) ?? [];

function processTerm(word) {
  const lower = word.toLowerCase();
  return SMALL_WORDS.has(lower) ? null : lower.replace(/(?<=\p{L}{2}[iy])z(?=[aei])/u, "s").replace(/(?<=\p{L}{2}[^s])s$/u, "");
}

// A place is found by its title, and each of its passages by its text and the terms that it defines.
const entries = PLACES.flatMap((place) => [
  { place, url: place.url, title: place.title, shown: place.passages[0]?.[1] ?? "" },
  ...place.passages.map(([anchor, text, terms]) => (
    { place, url: anchor ? place.url.replace(/#.*/, `#${anchor}`) : place.url, text, shown: text, defines: terms, terms: terms.join(" ") })),
]).map((entry, id) => ({ id, ...entry }));
const index = new MiniSearch({ fields: ["title", "terms", "text"], tokenize, processTerm });
index.addAll(entries);

// A title that is the query, or that starts with it, is what the reader means. Asides come late.
function weight({ place, title = "", defines = [] }, query) {
  const words = (text) => `${tokenize(text).map(processTerm).filter(Boolean).join(" ")} `;
  if (defines.some((term) => words(term) === words(query))) return 12;
  if (/\d/.test(query) && words(title).startsWith(words(query))) return 20;
  if (words(title) === words(query)) return 4;
  if (/^(Exercise|Solution) /.test(place.title) || place.page === "Bibliography") return 0.3;
  return /^\w+ \w+\.\d/.test(title) ? 2 : 1;
}

// The best passage of each place: those that hold every word, or failing that any.
function search(query) {
  const options = {
    boost: { title: 4, terms: 4 },
    prefix: (word) => /^\D{3}/.test(word),
    fuzzy: (word) => (/^\D{5}/.test(word) ? 0.2 : false),
    boostDocument: (id) => weight(entries[id], query),
  };
  const whole = index.search(query, { ...options, combineWith: "AND" });
  const best = new Map();
  for (const { id, terms } of whole.length ? whole : index.search(query, options))
    if (!best.has(entries[id].place)) best.set(entries[id].place, { ...entries[id], matched: terms });
  return [...best.values()];
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// The words around the first match. Maths is kept whole, so that it can be typeset.
function snippet(text, matched) {
  const tokens = text.match(/(?:\\\(.*?\\\)|\S)+/g) ?? [];
  const matches = (token) => !MATHS.test(token) && tokenize(token).some((word) => matched.includes(processTerm(word)));
  const start = Math.max(0, tokens.findIndex(matches) - 10), parts = start ? ["… "] : [];
  let length = 0;
  for (const token of tokens.slice(start)) {
    if (length > SNIPPET) return [...parts, "…"];
    parts.push(matches(token) ? element("mark", {}, token) : token, " ");
    length += token.length + 1;
  }
  return parts;
}

const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
document.querySelector(".bd-search-container input").value = query;
if (query) {
  const found = search(query.replace(/^(?=\(\w+\.\d)/, "equation ")), shown = found.slice(0, MAX_RESULTS);
  document.querySelector("#search-summary").textContent = found.length
    ? `Places found: ${found.length}.` + (shown.length < found.length ? ` The best ${shown.length} follow.` : "")
    : "No place holds these words.";
  for (const { place, url, matched, shown: text } of shown)
    document.querySelector("#search-results").append(
      element("li", {},
        element("a", { href: url }, place.title),
        element("small", {}, place.page),
        element("p", {}, ...snippet(text, matched))),
    );
}
