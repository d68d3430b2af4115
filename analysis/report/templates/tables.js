// Filters and sorts long tables, and says when one scrolls. Every table reads without this.
const LONG = 15;
const MOST_CHOICES = 15;

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Our value, without the published one beneath it.
function textOf(cell) {
  return cell.firstChild?.textContent ?? "";
}

function compare(first, second) {
  const [a, b] = [first, second].map(asNumber);
  if (!Number.isNaN(a) && !Number.isNaN(b)) return a - b || 0;
  if (Number.isNaN(a) !== Number.isNaN(b)) return Number.isNaN(a) ? 1 : -1;
  return first.localeCompare(second, "en", { numeric: true });
}

function asNumber(text) {
  const plain = text.replaceAll(",", "").replace("−", "-").replace("∞", "Infinity");
  const number = Number(plain.replace("<", "").replace(/(%| ms| pp)? \(.*\)$/, ""));
  return plain.startsWith("<") ? number / 2 : number;
}

// A click sorts upwards, a second downwards, and a third restores the order. Blanks stay last.
function addSorting(table, rows) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = make("button", { type: "button", textContent: heading.textContent });
    heading.replaceChildren(button);
    button.onclick = () => {
      const next = { ascending: "descending", descending: "none" };
      const order = next[heading.getAttribute("aria-sort")] ?? "ascending";
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", order);
      const sign = { ascending: 1, descending: -1, none: 0 }[order];
      const sorted = [...rows].sort((first, second) => {
        const [a, b] = [first, second].map((row) => textOf(row.cells[column]));
        return sign && (!a - !b || sign * compare(a, b));
      });
      table.tBodies[0].append(...sorted);
    };
  });
}

// A menu for each column of a few short values.
function menusOf(table, rows) {
  return [...table.tHead.rows[0].cells].flatMap((heading, column) => {
    const values = [...new Set(rows.map((row) => textOf(row.cells[column])))].filter(Boolean);
    const isText = !heading.matches(".stub, .number, .prose");
    if (!isText || values.length < 2 || values.length > MOST_CHOICES) return [];
    const menu = make("select", { ariaLabel: heading.textContent });
    menu.append(new Option(`${heading.textContent}: any`, ""));
    menu.append(...values.map((value) => new Option(value, value)));
    menu.allows = (row) => !menu.value || textOf(row.cells[column]) === menu.value;
    return [menu];
  });
}

function addFilters(table, rows) {
  const lowered = (text) => text.toLowerCase().replaceAll("−", "-");
  const texts = rows.map((row) => lowered([...row.cells].map((cell) => cell.textContent).join(" ")));
  const search = make("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows" });
  const menus = menusOf(table, rows);
  const count = make("output");
  const bar = make("div", { className: "filters" });
  bar.append(search, ...menus, count);
  bar.oninput = () => {
    // A phrase if some row has it, and else its words anywhere.
    const phrase = lowered(search.value).trim();
    const words = texts.some((text) => text.includes(phrase)) ? [phrase] : phrase.split(/\s+/);
    rows.forEach((row, place) => {
      const hasWords = words.every((word) => texts[place].includes(word));
      row.hidden = !hasWords || !menus.every((menu) => menu.allows(row));
    });
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  bar.oninput();
  table.parentElement.before(bar);
}

function addHint(box) {
  const hint = make("p", { className: "hint", textContent: "Scroll sideways for more columns →" });
  box.before(hint);
  new ResizeObserver(() => (hint.hidden = box.scrollWidth <= box.clientWidth + 1)).observe(box);
}

for (const table of document.querySelectorAll("table.results")) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length > LONG) {
    addFilters(table, rows);
    addSorting(table, rows);
  }
}
document.querySelectorAll("div.scrolls").forEach(addHint);
