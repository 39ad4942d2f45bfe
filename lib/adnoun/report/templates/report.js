"use strict";

// The corpus's words reach the page only as text nodes, never as markup.
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Shows what `find(query)` gives, a page at a time, whenever one of the section's controls changes.
function searchable(section, find, draw, hint) {
  const PAGE = 15;
  const [input, results, status, more] = ["input", ".results", "[role=status]", ".paging button"].map(
    (selector) => section.querySelector(selector),
  );
  let found = [];
  function extend() {
    const shown = results.children.length;
    results.append(...found.slice(shown, shown + Math.max(PAGE, shown)).map(draw));
    more.hidden = results.children.length === found.length;
    status.textContent = found.length
      ? `${results.children.length} of ${found.length.toLocaleString("en")}`
      : `Nothing here matches. ${hint}`;
  }
  function search() {
    found = find(input.value.trim().toLowerCase().normalize("NFC").replace(/\s+/g, " "));
    results.replaceChildren();
    extend();
  }
  section.querySelector(".controls").addEventListener("input", search);
  more.addEventListener("click", extend);
  search();
}

function predictions(section, data) {
  const [model, period] = section.querySelectorAll("select");
  model.append(...data.models.map((name, place) => new Option(name, place, false, name === data.leader)));
  const named = ({ name, forecast }, place) => new Option(forecast ? `${name} (forecast)` : name, place);
  period.append(new Option("all", ""), ...data.periods.map(named));

  function find(query) {
    const rows = data.rows.filter(([, place]) => period.value === "" || place === Number(period.value));
    const closeness = ([noun, , , guesses]) => {
      if (noun === query || !query) return 3;
      if (noun.startsWith(query)) return 2;
      return Number(guesses[model.value].some((code) => data.adjectives[code >> 1] === query));
    };
    return rows.filter(closeness).sort((one, other) => closeness(other) - closeness(one));
  }
  function draw([noun, place, gained, guesses]) {
    const { name, forecast } = data.periods[place];
    const guess = (code) => element("span", code & 1 ? "guess hit" : "guess", data.adjectives[code >> 1]);
    return element(
      "tr", "",
      element("td", "", noun),
      element("td", "", name),
      element("td", "number", forecast ? "?" : gained.toLocaleString("en")),
      element("td", "", ...guesses[model.value].flatMap((code) => [guess(code), " "])),
    );
  }
  searchable(section, find, draw, "The command adnoun predict has every noun.");
}

function ranking(section, data) {
  const senses = new Map(Object.entries(data.senses));

  function scale([score, low, high]) {
    const [interval, point] = [element("i"), element("b")];
    interval.style.cssText = `left: ${100 * low}%; width: ${100 * (high - low)}%`;
    point.style.left = `${100 * score}%`;
    const drawn = element("span", "scale", interval, point);
    return [drawn, element("span", "number", score.toFixed(2))];
  }
  function sentence([before, phrase, after, source, year, literal, label]) {
    const about = [year, source, `${label} (${Math.round(100 * literal)}% literal)`].filter(Boolean).join(" · ");
    return element("p", "", element("q", "", before, element("mark", "", phrase), after), element("small", "", about));
  }
  function sensesOf(word) {
    const line = ([share, words]) => element("p", "", element("small", "", `${Math.round(100 * share)}% `), words);
    return element("div", "", element("h4", "", `Senses of “${word}”`), ...senses.get(word).map(line));
  }
  function inside(entry) {
    const interval = entry.score ? `95% interval ${entry.score[1].toFixed(2)} to ${entry.score[2].toFixed(2)}. ` : "";
    const note = element("p", "senses muted", `${interval}The command adnoun examples shows every sentence.`);
    const sides = [["Most idiomatic", entry.idiomatic], ["Most literal", entry.literal]]
      .filter(([, sentences]) => sentences?.length)
      .map(([title, sentences]) => element("div", "", element("h4", "", title), ...sentences.map(sentence)));
    const words = [...new Set(entry.phrase.split(" ")), entry.phrase].filter((word) => senses.has(word));
    return element("div", "inside", ...sides, element("div", "senses", ...words.map(sensesOf)), note);
  }
  function draw(entry) {
    const row = element(
      "summary", "phrase-row",
      element("span", "number muted", entry.rank ?? ""),
      element("span", "name", entry.phrase, element("small", "", entry.why ?? "")),
      element("span", "number muted", entry.sentences.toLocaleString("en")),
      ...(entry.score ? scale(entry.score) : []),
    );
    return element("details", "phrase", row, inside(entry));
  }
  const find = (query) => data.phrases.filter(({ phrase }) => phrase.includes(query));
  searchable(section, find, draw, "The command adnoun examples finds any phrase.");
  section.querySelector("details")?.setAttribute("open", "");
}

const savers = {
  svg(picture, name) {
    const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
    Object.assign(element("a"), { href: URL.createObjectURL(file), download: `${name}.svg` }).click();
  },
  // The browser makes the PDF: it prints the chart alone, on a page of the chart's size.
  pdf(picture) {
    const [sheet, home] = [document.getElementById("sheet"), picture.parentNode];
    const size = `${picture.getAttribute("width")} ${picture.getAttribute("height")}`;
    sheet.replaceChildren(element("style", "", `@page { size: ${size}; margin: 0 }`), picture);
    addEventListener("afterprint", () => { home.append(picture); sheet.replaceChildren(); }, { once: true });
    print();
  },
};

// This browser's font may be wider than the one that the chart was measured in.
function fitLabels(picture) {
  const frame = picture.getBoundingClientRect();
  if (!frame.width) return;
  const view = picture.viewBox.baseVal;
  const scale = view.width / frame.width;
  const labels = [...picture.querySelectorAll("text")].map((text) => text.getBoundingClientRect());
  const beyond = (side, sign) => scale * Math.max(0, ...labels.map((box) => sign * (box[side] - frame[side])));
  const [left, top] = [beyond("left", -1), beyond("top", -1)];
  const [width, height] = [view.width + left + beyond("right", 1), view.height + top + beyond("bottom", 1)];
  picture.setAttribute("viewBox", `${view.x - left} ${view.y - top} ${width} ${height}`);
  picture.setAttribute("height", `${(parseFloat(picture.getAttribute("width")) * height) / width}pt`);
}

document.querySelectorAll("figure svg").forEach(fitLabels);
for (const button of document.querySelectorAll("[data-save]")) {
  const figure = button.closest("figure");
  const picture = figure.querySelector("svg");
  button.addEventListener("click", () => savers[button.dataset.save](picture, figure.dataset.name));
}
for (const fill of [predictions, ranking]) {
  const section = document.getElementById(fill.name);
  if (section) fill(section, JSON.parse(section.querySelector("script").textContent));
}
