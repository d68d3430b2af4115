// What is wrong with the open page, at the window's present width.
() => {
  const faults = [];
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const isOnScreen = (element) => box(element).width > 0 && box(element).left >= 0 && box(element).right <= innerWidth;
  all("figure > details:not(.code)").forEach((details) => (details.open = true));
  if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the screen");

  for (const table of all(".scrolls table")) {
    const name = table.closest("figure")?.id ?? "a frame";
    const scroller = table.closest(".scrolls");
    const values = all("tbody td:not(.label):not(:empty)", table);
    if (values.length && !values.some(isOnScreen)) faults.push(`${name} shows no value`);
    if (innerWidth > 1000 && scroller.scrollWidth > scroller.clientWidth + 1) faults.push(`${name} hides a column`);
    scroller.scrollLeft = scroller.scrollWidth;
    const labels = all("tbody tr:first-child :is(th, .label)", table);
    if (labels.length && !labels.some(isOnScreen)) faults.push(`${name} loses its labels`);
    scroller.scrollLeft = 0;
  }

  for (const image of all("img")) {
    const name = image.src.slice(-40);
    if (!image.naturalWidth || !image.alt) faults.push(`${name} is broken or has no alt text`);
    // Our smallest text has 8 points, at 150 dots to the inch in a file and 100 in a notebook.
    const dotsPerInch = image.src.startsWith("data:") ? 100 : 150;
    const isLegible = () => ((8 / 72) * dotsPerInch * box(image).width) / image.naturalWidth >= 9;
    if (isLegible()) continue;
    image.click();
    if (!isLegible()) faults.push(`${name} is too small to read, even after a tap`);
    image.click();
  }

  for (const heading of all("main :is(h1, h2, h3)")) {
    let next = heading.nextElementSibling;
    while (next?.matches("details.code")) next = next.nextElementSibling;
    const isBare = !next || (/^H\d$/.test(next.tagName) && next.tagName <= heading.tagName);
    if (isBare) faults.push(`nothing under “${heading.textContent}”`);
  }
  return faults;
}
