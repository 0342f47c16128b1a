// Any figure ranked, and any curve overlaid, found by searching.

import { chosen, remember } from "./address.js";
import { enhanceBars } from "./data.js";
import { all, badges, make, one } from "./dom.js";
import { Plot } from "./plot.js";

/**
 * @typedef {import("./bench.js").Figures} Figures
 * @typedef {{name: string, label: string, test: string, draw: () => HTMLElement}} Choice
 */

const DIRECTIONS = /** @type {Record<string, string>} */ ({ higher: "higher is better", lower: "lower is better" });

/**
 * The same markup as a ranking that comes with the page.
 * @param {Figures} data
 * @param {import("./bench.js").Test} test
 * @param {number} index
 */
function ranking(data, test, index) {
  const [label, better, key, unit] = test.metrics[index];
  const bars = test.entries.flatMap(({ drive, group, flags, figures }) => {
    const own = figures[index];
    return own ? [{ drive, group: group ?? Infinity, flags: [...flags, ...own[2]].map((place) => data.flags[place]), text: own[0], value: Number(own[1]), ends: own[3] }] : [];
  });
  bars.sort((a, b) => (a.group === b.group ? (better === "lower" ? 1 : -1) * (a.value - b.value) : a.group - b.group));
  const longest = Math.max(...bars.map((bar) => bar.value));
  const full = Math.min(longest * 1.5, Math.max(longest, ...bars.map((bar) => bar.ends?.[1] ?? 0)));
  const share = (/** @type {number} */ value) => `${full > 0 ? Math.min(1, Math.max(0, value / full)) * 100 : 0}%`;
  const shared = bars[0].flags.filter((flag) => bars.every((bar) => bar.flags.some((own) => own.text === flag.text && own.detail === flag.detail)));
  const table = make("table", "bars");
  table.style.setProperty("--room", `${Math.max(...bars.map((bar) => bar.text.length)) * 8 + 8}px`);
  bars.forEach(({ drive, group, flags, text, value, ends }, place) => {
    if (group !== bars[place - 1]?.group) {
      const heading = group === Infinity ? "Not ranked: the test did not finish" : `Ranked separately: ${test.groups[group]}`;
      table.append(make("tbody", "", ...(group > 0 ? [make("tr", "group", Object.assign(make("th", "", heading), { colSpan: 2 }))] : [])));
    }
    const [bar, whisker, number] = [make("i", `bar ${data.colours[drive]}`), make("i", "whisker"), make("b", "", text)];
    bar.style.width = share(value);
    number.style.left = share(ends?.[1] ?? value);
    if (ends) Object.assign(whisker.style, { left: share(ends[0]), right: `calc(100% - ${share(ends[1])})` });
    const own = flags.filter((flag) => !shared.some((common) => common.text === flag.text));
    const name = Object.assign(make("th", "", make("span", "name", data.drives[drive]), ...badges(own)), { scope: "row" });
    const row = make("tr", drive < data.reviewed ? "reviewed" : "", name, make("td", "", make("div", "track", bar, ...(ends ? [whisker] : []), number)));
    Object.assign(row.dataset, { drive, value }, ends && { low: ends[0], high: ends[1] });
    table.lastElementChild?.append(row);
  });
  const caption = make("figcaption", "", make("h3", "", label), make("p", "", [test.title, DIRECTIONS[better]].filter(Boolean).join(" · "), ...badges(shared)));
  const hint = make("p", "soft small", "As a picture: ", make("code", "", `ssdlab export --metric ${test.name}.${key}`));
  const chart = make("figure", "card bar-chart", caption, table, hint, make("div", "tools row"));
  chart.dataset.column = unit ? `${label} (${unit})` : label;
  enhanceBars(chart);
  return chart;
}

/**
 * A plot of the page again, with all drives in it.
 * @param {HTMLElement} original
 */
function overlaid(original) {
  const chart = /** @type {HTMLElement} */ (original.cloneNode(true));
  chart.removeAttribute("id");
  one(chart, ".tools").replaceChildren();
  for (const added of all(chart, ".switch, .scroll")) added.remove();
  const plot = new Plot(chart);
  plot.showDrive(0);
  plot.overlay(true);
  return chart;
}

/**
 * @param {HTMLElement} section
 * @param {Figures} data
 */
export function addExplorer(section, data) {
  /** @type {Choice[]} */
  const choices = data.tests.flatMap((test) => {
    const figures = test.metrics.map(([label, , key], index) => ({ name: `${test.name}.${key}`, label, draw: () => ranking(data, test, index) }));
    const curves = all(document, `.plot-chart[id^="${test.anchor}--"]`).map((chart) => {
      const label = `${one(chart, "h3").textContent} (curve)`;
      return { name: chart.id, label, draw: () => overlaid(chart) };
    });
    return [...figures, ...curves].map((choice) => ({ ...choice, test: test.title }));
  });
  const search = /** @type {HTMLInputElement} */ (one(section, "input"));
  const menu = /** @type {HTMLSelectElement} */ (one(section, "select"));
  const show = () => one(section, ".shown").replaceChildren(...choices.filter(({ name }) => name === menu.value).slice(0, 1).map(({ draw }) => draw()));
  const list = (wanted = menu.value) => {
    const words = search.value.toLowerCase().split(/[\s_.-]+/);
    const found = choices.filter(({ name, label, test }) => words.every((word) => `${name} ${label} ${test}`.toLowerCase().includes(word)));
    menu.replaceChildren();
    found.forEach(({ name, label, test }, index) => {
      if (test !== found[index - 1]?.test) menu.append(Object.assign(make("optgroup"), { label: test }));
      menu.lastElementChild?.append(new Option(label, name, false, name === wanted));
    });
    one(section, "[role=status]").textContent = found.length > 0 ? `${found.length} of ${choices.length}` : "Nothing matches";
    show();
  };
  search.addEventListener("input", () => list());
  menu.addEventListener("change", () => {
    show();
    remember({ figure: menu.value }, section.id);
  });
  list(chosen("figure") ?? "");
}
