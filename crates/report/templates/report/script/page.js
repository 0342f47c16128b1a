// Wires the page: the theme, the drive switch, the contents and printing.

import { addSideBySide, makeSortable } from "./bench.js";
import { enhanceBars } from "./data.js";
import { addButton, all, make, one } from "./dom.js";
import { Plot } from "./plot.js";

/** More drives than this get a menu in place of buttons. */
const MOST_BUTTONS = 6;

const root = document.documentElement;
root.classList.add("scripted");
const plots = all(document, ".plot-chart").map((chart) => new Plot(chart));
all(document, ".bar-chart").forEach(enhanceBars);

function addThemeButton() {
  const button = one(document, "#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const relabel = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    relabel();
  });
  system.addEventListener("change", relabel);
  relabel();
}

/**
 * Returns a function that puts a drive's verdict, or its findings, tables and parameters, in a section.
 * @param {HTMLElement} section
 */
function panelsOf(section) {
  let shown = all(section, "[data-part]");
  const known = new Map([[Number(section.dataset.first), shown]]);
  return (/** @type {number} */ drive, /** @type {string} */ name) => {
    let parts = known.get(drive);
    if (!parts) {
      const holder = make("div");
      holder.innerHTML = section.querySelector(`noscript[data-drive="${drive}"]`)?.textContent ?? "";
      all(holder, ".bar-chart").forEach(enhanceBars);
      parts = all(holder, "[data-part]");
      if (parts.length === 0) parts = [make("p", "notice", `${name} did not have this test.`), make("div", "stack"), make("div", "stack")];
      known.set(drive, parts);
    }
    if (parts !== shown) parts.forEach((part, index) => shown[index].replaceWith(part));
    shown = parts;
  };
}

/** @param {HTMLSelectElement} menu */
function addDriveSwitch(menu) {
  const names = [...menu.options].map((option) => option.textContent ?? "");
  const panels = all(document, ".test, body:not(.crowded) #verdict").map(panelsOf);
  /** @type {(drive: number, control?: HTMLElement) => void} */
  const choose = (drive, control) => {
    const top = control?.getBoundingClientRect().top ?? 0;
    for (const show of panels) show(drive, names[drive]);
    for (const plot of plots) plot.showDrive(drive);
    for (const row of all(document, "tr[data-drive]")) row.classList.toggle("current", Number(row.dataset.drive) === drive);
    for (const button of all(document, ".switch button")) button.setAttribute("aria-pressed", String(Number(button.dataset.drive) === drive));
    for (const other of [menu, ...all(document, ".switch select")]) /** @type {HTMLSelectElement} */ (other).value = String(drive);
    // The text above the chart changes in length; the chart must stay where the reader is looking.
    if (control) scrollBy(0, control.getBoundingClientRect().top - top);
  };
  menu.addEventListener("change", () => choose(Number(menu.value)));
  for (const chart of all(document, "[data-switch]")) {
    const drives = (chart.dataset.switch ?? "").trim().split(" ").map(Number);
    const row = make("div", "switch row");
    one(chart, "figcaption").after(row);
    if (drives.length > MOST_BUTTONS) {
      const own = row.appendChild(make("select", "", ...drives.map((drive) => new Option(names[drive], String(drive)))));
      own.setAttribute("aria-label", "Drive");
      own.addEventListener("change", () => choose(Number(own.value), own));
      continue;
    }
    for (const drive of drives) {
      const button = addButton(row, names[drive], (pressed) => choose(drive, pressed));
      button.dataset.drive = String(drive);
      button.setAttribute("aria-pressed", String(drive === drives[0]));
    }
  }
}

function followReading() {
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        const link = one(document, `nav a[href="#${target.id}"]`);
        if (isIntersecting) link.setAttribute("aria-current", "true");
        else link.removeAttribute("aria-current");
      }
    },
    { rootMargin: "-25% 0px -74% 0px" },
  );
  for (const section of all(document, "main > section")) observer.observe(section);
}

/** Paper cannot be unfolded. */
function unfoldForPrint() {
  /** @type {HTMLElement[]} */
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = all(document, "details:not([open])");
    for (const details of opened) details.toggleAttribute("open", true);
  });
  addEventListener("afterprint", () => opened.forEach((details) => details.removeAttribute("open")));
}

addThemeButton();
followReading();
unfoldForPrint();
const driveMenu = document.querySelector("#drive");
if (driveMenu instanceof HTMLSelectElement) {
  addDriveSwitch(driveMenu);
  makeSortable(one(document, "#all-drives"));
  addSideBySide(one(document, "#side-by-side"));
}
