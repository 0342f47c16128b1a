// Zoom, tooltips and the drive switch of a plot. Its scales, grid and marks come ready laid out.

import { addDataTools } from "./data.js";
import { addButton, all, badges, make, one, shape } from "./dom.js";
import { View } from "./view.js";

/**
 * @typedef {import("./view.js").Ruler} Ruler
 * @typedef {{name: string, class: string, stroke: string, points: [number, number][]}} Curve
 * @typedef {{drive: number, name: string, flags: import("./dom.js").Flag[], curves: Curve[], thinned: string | null, frame: number, marks: string}} Layer
 * @typedef {{mode: string, y: Ruler, frames: {x: Ruler, grid: string}[], layers: Layer[]}} Drawing
 * @typedef {{layer: Layer, curve: Curve, index: number}} Spot
 */

const percent = (/** @type {number} */ share) => `${share * 100}%`;

export class Plot {
  /** @type {{drawing: Drawing, x: View, y: View} | undefined} */
  #state;
  /** @type {Spot | undefined} */
  #spot;
  /** @type {[number, number] | undefined} */
  #dragStart;
  #cursor = shape("circle", { class: "cursor", r: 5 });
  #selection = shape("rect", { class: "selection" });

  /** @param {HTMLElement} chart */
  constructor(chart) {
    this.chart = chart;
    this.drive = Number(chart.dataset.front);
    this.area = one(chart, ".area");
    this.tip = one(chart, ".tip");
    const tools = one(chart, ".tools");
    addButton(tools, "Zoom in", () => this.#zoom(0.5));
    this.resetButton = addButton(tools, "Reset", () => this.#reset());
    this.resetButton.disabled = true;
    this.refreshTable = addDataTools(chart, () => this.#rows());
    tools.append(make("span", "hint", "Drag to zoom"));
    this.area.tabIndex = 0;
    this.area.setAttribute("aria-describedby", "plot-keys");
    this.area.addEventListener("pointerdown", (event) => this.#press(event));
    this.area.addEventListener("pointermove", (event) => this.#move(event));
    this.area.addEventListener("pointerup", (event) => this.#release(event));
    this.area.addEventListener("pointercancel", () => this.#endDrag());
    this.area.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.#point());
    this.area.addEventListener("blur", () => this.#point());
    this.area.addEventListener("dblclick", () => this.#reset());
    this.area.addEventListener("keydown", (event) => this.#key(event));
  }

  /** The data is read on first use, which keeps a large report quick to open. */
  get state() {
    if (!this.#state) {
      /** @type {Drawing} */
      const drawing = JSON.parse(one(this.chart, "script").textContent ?? "");
      this.#state = { drawing, x: new View(drawing.frames[0].x), y: new View(drawing.y) };
    }
    return this.#state;
  }

  get front() {
    return this.state.drawing.layers.find((layer) => layer.drive === this.drive);
  }

  get shown() {
    const { mode, layers } = this.state.drawing;
    return mode === "switch" ? layers.filter((layer) => layer === this.front) : layers;
  }

  /** @param {number} drive */
  showDrive(drive) {
    this.drive = drive;
    this.#draw();
    this.#describe();
    this.refreshTable();
  }

  #draw() {
    const { drawing, x, y } = this.state;
    const frame = drawing.frames[this.front?.frame ?? 0];
    if (x.ruler !== frame.x) x.reset();
    x.ruler = frame.x;
    one(this.area, ".grid").innerHTML = frame.grid;
    one(this.area, ".marks").innerHTML = this.front?.marks ?? "";
    const order = this.shown.toReversed().sort((a, b) => Number(a === this.front) - Number(b === this.front));
    one(this.area, ".data").replaceChildren(...order.flatMap((layer) => layer.curves.flatMap((curve) => this.#paths(layer, curve))));
    const isZoomed = x.isZoomed || y.isZoomed;
    if (isZoomed) all(this.area, "[data-pin]").forEach((element) => this.#follow(element));
    if (x.isZoomed) this.#retick("x", x.ticks(Math.max(3, Math.floor(this.area.clientWidth / 70))));
    if (y.isZoomed) this.#retick("y", y.ticks(7));
    this.chart.classList.toggle("zoomed", isZoomed);
    this.resetButton.disabled = !isZoomed;
    this.#point();
  }

  /**
   * @param {Layer} layer
   * @param {Curve} curve
   */
  #paths(layer, curve) {
    const { drawing, x, y } = this.state;
    const [, , width, height] = (one(this.area, ".data").getAttribute("viewBox") ?? "").split(" ").map(Number);
    const places = curve.points.map((point) => `${(x.place(point[0]) * width).toFixed(1)} ${((1 - y.place(point[1])) * height).toFixed(1)}`);
    const emphasis = drawing.mode !== "switch" && layer === this.front ? " front" : "";
    const kinds = places.length === 0 ? [] : curve.stroke === "beads" ? ["line", "beads"] : [curve.stroke];
    return kinds.map((kind) => {
      const d = kind === "line" ? `M${places.join("L")}` : `M${places.join("h.01M")}h.01`;
      return shape("path", { class: `${kind} ${curve.class}${emphasis}`, d });
    });
  }

  /**
   * Moves a mark or a label with the zoom, and removes it if it has left the view.
   * @param {HTMLElement} element
   */
  #follow(element) {
    const { x, y } = this.state;
    for (const axis of element.dataset.pin ?? "") {
      const read = (/** @type {string} */ name) => parseFloat(element.getAttribute(name) ?? "0") / 100;
      const moved = (/** @type {number} */ share) => (axis === "x" ? x.inView(share) : 1 - y.inView(1 - share));
      const [names, size] = [element.tagName === "line" ? [`${axis}1`, `${axis}2`] : [axis], axis === "x" ? "width" : "height"];
      const [before, start, end] = [read(names[0]), moved(read(names[0])), moved(read(names[0]) + read(size))];
      if (end < -0.001 || start > 1.001) element.remove();
      for (const name of names) element.setAttribute(name, percent(Math.max(0, start)));
      if (element.tagName === "rect") element.setAttribute(size, percent(Math.max(0, Math.min(1, end) - Math.max(0, start))));
      if (element instanceof SVGTextElement && axis === "x") {
        element.setAttribute("dx", String(read("dx") * 100 + (before - start) * element.getComputedTextLength()));
      }
    }
  }

  /**
   * @param {"x" | "y"} axis
   * @param {[number, string][]} ticks
   */
  #retick(axis, ticks) {
    const drawn = ticks.flatMap(([place, text]) => {
      const at = percent(axis === "x" ? place : 1 - place);
      const rule = axis === "x" ? { x1: at, x2: at, y2: "100%" } : { y1: at, y2: at, x2: "100%" };
      const label = axis === "x" ? { x: at, y: "100%", dy: 18, "text-anchor": "middle" } : { x: -8, y: at, dy: 4, "text-anchor": "end" };
      return [shape("line", { class: "rule", x1: 0, y1: 0, ...rule }), shape("text", { class: "tick", ...label }, text)];
    });
    one(this.area, `.${axis}-ticks`).replaceChildren(...drawn);
  }

  /** Brings the words around the plot in line with the drive in front. */
  #describe() {
    const { front, chart } = this;
    const key = one(chart, ".key");
    /** @type {(curve: Curve, name: string) => HTMLElement} */
    const entry = (curve, name) => make("span", "", make("i", `swatch ${curve.class}`), name);
    one(chart, ".caption").textContent = front?.thinned ?? "";
    if (this.state.drawing.mode === "switch") {
      one(chart, ".subject").replaceChildren(front?.name ?? "", ...badges(front?.flags ?? []));
      one(chart, ".absent").hidden = front !== undefined;
      key.replaceChildren(...(front && front.curves.length > 1 ? front.curves.map((curve) => entry(curve, curve.name)) : []));
      return;
    }
    key.querySelector(".guest")?.remove();
    for (const item of all(key, "[data-key]")) item.classList.toggle("front", Number(item.dataset.key) === this.drive);
    if (front && !key.querySelector(".front")) {
      const guest = entry({ ...front.curves[0], class: `${front.curves[0].class} front` }, front.name);
      guest.className = "guest front";
      guest.append(...badges(front.flags));
      key.firstElementChild?.after(guest);
    }
  }

  #rows() {
    const { x, y } = this.state;
    const rows = this.shown.flatMap((layer) => {
      const labels = [...layer.flags.map((flag) => flag.text), ...(layer.thinned ? ["thinned"] : [])].join(", ");
      return layer.curves.flatMap((curve) => curve.points.map((point) => [layer.name, curve.name, ...point, labels]));
    });
    return [["Drive", "Series", x.ruler.column, y.ruler.column, "Labels"], ...rows];
  }

  /** @param {number} factor */
  #zoom(factor) {
    const { x } = this.state;
    const spot = this.#spot;
    const centre = spot ? x.place(spot.curve.points[spot.index][0]) : 0.5;
    x.show(centre - factor / 2, centre + factor / 2);
    this.#draw();
    this.#point(spot);
  }

  #reset() {
    this.state.x.reset();
    this.state.y.reset();
    this.#draw();
  }

  /**
   * Shows the tooltip of a point, or none.
   * @param {Spot} [spot]
   */
  #point(spot) {
    this.#spot = spot;
    this.#cursor.remove();
    this.tip.textContent = "";
    if (!spot) return;
    const { drawing, x, y } = this.state;
    const [across, up] = spot.curve.points[spot.index];
    const [left, top] = [x.place(across), 1 - y.place(up)];
    if (top < -0.001 || top > 1.001) return;
    this.#cursor.setAttribute("cx", percent(left));
    this.#cursor.setAttribute("cy", percent(top));
    this.area.append(this.#cursor);
    const who = drawing.mode === "switch" ? spot.curve.name : spot.layer.name;
    const labels = spot.layer.flags.map((flag) => flag.text).join(", ");
    this.tip.textContent = [`${y.text(up)} at ${x.text(across)}`, who, labels].filter(Boolean).join("\n");
    const [area, frame] = [this.area, one(this.chart, ".plot")].map((element) => element.getBoundingClientRect());
    const centred = area.left - frame.left + left * area.width - this.tip.offsetWidth / 2;
    this.tip.style.left = `${Math.max(0, Math.min(frame.width - this.tip.offsetWidth, centred))}px`;
    this.tip.style.top = `${area.top - frame.top + top * area.height + (top < 0.3 ? 14 : -14 - this.tip.offsetHeight)}px`;
  }

  /**
   * @param {PointerEvent} event
   * @returns {[number, number]}
   */
  #placeOf(event) {
    const { left, bottom, width, height } = this.area.getBoundingClientRect();
    const within = (/** @type {number} */ share) => Math.min(1, Math.max(0, share));
    return [within((event.clientX - left) / width), within((bottom - event.clientY) / height)];
  }

  /** @param {[number, number]} place */
  #nearest([across, up]) {
    const { x, y } = this.state;
    const { width, height } = this.area.getBoundingClientRect();
    /** @type {Spot | undefined} */
    let best;
    let least = Infinity;
    for (const layer of this.shown) {
      for (const curve of layer.curves) {
        curve.points.forEach((point, index) => {
          const [left, bottom] = [x.place(point[0]), y.place(point[1])];
          const distance = Math.hypot((left - across) * width, (bottom - up) * height);
          if (distance < least && Math.abs(left - 0.5) <= 0.501) [least, best] = [distance, { layer, curve, index }];
        });
      }
    }
    return best;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    this.#dragStart = this.#placeOf(event);
    this.area.setPointerCapture(event.pointerId);
    this.#point(this.#nearest(this.#dragStart));
  }

  /**
   * The box that a drag has spanned, if it is more than a click. A flat drag keeps the whole height.
   * @param {PointerEvent} event
   */
  #box(event) {
    if (!this.#dragStart) return undefined;
    const [[x1, y1], [x2, y2]] = [this.#dragStart, this.#placeOf(event)];
    if (Math.abs(x2 - x1) * this.area.clientWidth < 8) return undefined;
    const [bottom, top] = Math.abs(y2 - y1) < 0.1 ? [0, 1] : [Math.min(y1, y2), Math.max(y1, y2)];
    return { left: Math.min(x1, x2), right: Math.max(x1, x2), bottom, top };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const box = this.#box(event);
    this.#point(box ? undefined : this.#nearest(this.#placeOf(event)));
    if (!box) return;
    const sides = { x: box.left, y: 1 - box.top, width: box.right - box.left, height: box.top - box.bottom };
    for (const [name, share] of Object.entries(sides)) this.#selection.setAttribute(name, percent(share));
    this.area.append(this.#selection);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const box = this.#box(event);
    this.#endDrag();
    if (!box) return;
    this.state.x.show(box.left, box.right);
    this.state.y.show(box.bottom, box.top);
    this.#draw();
  }

  #endDrag() {
    this.#dragStart = undefined;
    this.#selection.remove();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const stride = event.shiftKey ? 25 : 1;
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.#zoom(0.5),
      "=": () => this.#zoom(0.5),
      "-": () => this.#zoom(2),
      Escape: () => this.#reset(),
      ArrowLeft: () => this.#step(-stride, 0),
      ArrowRight: () => this.#step(stride, 0),
      ArrowUp: () => this.#step(0, -1),
      ArrowDown: () => this.#step(0, 1),
    };
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * Moves the tooltip along its curve or to another. The view follows it.
   * @param {number} along
   * @param {number} between
   */
  #step(along, between) {
    const curves = this.shown.flatMap((layer) => layer.curves.map((curve) => ({ layer, curve }))).filter(({ curve }) => curve.points.length);
    const from = this.#spot ?? this.#nearest([0, 0.5]);
    if (!from) return;
    const next = curves[(curves.findIndex(({ curve }) => curve === from.curve) + between + curves.length) % curves.length];
    const index = Math.max(0, Math.min(next.curve.points.length - 1, from.index + (this.#spot ? along : 0)));
    const { x } = this.state;
    const place = x.place(next.curve.points[index][0]);
    if (Math.abs(place - 0.5) > 0.501) {
      x.show(place - 0.5, place + 0.5);
      this.#draw();
    }
    this.#point({ ...next, index });
  }
}
