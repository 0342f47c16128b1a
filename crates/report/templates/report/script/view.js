// The part of an axis that is in view. Shares run from 0 at the start of the whole axis to 1 at its end.

import { figure } from "./dom.js";

/**
 * @typedef {object} Ruler
 * @property {string} column
 * @property {boolean} log
 * @property {number} min
 * @property {number} max
 * @property {number} floor
 * @property {number} divisor
 * @property {[number, string][]} units
 * @property {[number, string][]} ticks
 */

const NARROWEST_VIEW = 1e-4;

export class View {
  from = 0;
  to = 1;

  /** @param {Ruler} ruler */
  constructor(ruler) {
    this.ruler = ruler;
  }

  get isZoomed() {
    return this.to - this.from < 1;
  }

  /** @param {number} share */
  inView(share) {
    return (share - this.from) / (this.to - this.from);
  }

  /** @param {number} value */
  place(value) {
    const { log, min, max, floor } = this.ruler;
    if (log && value <= 0) return this.inView(0);
    return this.inView(floor + (1 - floor) * (log ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min)));
  }

  /** @param {number} share */
  valueAt(share) {
    const { log, min, max, floor } = this.ruler;
    const part = Math.max(0, (share - floor) / (1 - floor));
    return log ? min * (max / min) ** part : min + (max - min) * part;
  }

  /**
   * Shows what lies between two places of the present view.
   * @param {number} start
   * @param {number} end
   */
  show(start, end) {
    const span = this.to - this.from;
    const wanted = Math.max(NARROWEST_VIEW, Math.abs(end - start) * span);
    const size = wanted > 0.999 ? 1 : wanted;
    this.from = Math.min(1 - size, Math.max(0, this.from + Math.min(start, end) * span));
    this.to = this.from + size;
  }

  reset() {
    [this.from, this.to] = [0, 1];
  }

  /** @param {number} value */
  text(value) {
    const { units } = this.ruler;
    const [size, symbol] = units.findLast(([size]) => size <= Math.abs(value)) ?? units.find(([size]) => size === 1) ?? units[0];
    return `${figure(value / size)} ${symbol}`.trim();
  }

  /**
   * At most this many ticks, each a place and a text.
   * @param {number} most
   * @returns {[number, string][]}
   */
  ticks(most) {
    const { log, divisor, units } = this.ruler;
    const own = this.ruler.ticks.filter(([value]) => Math.abs(this.place(value) - 0.5) <= 0.5001);
    if (log && own.length >= 2) {
      const stride = Math.ceil(own.length / most);
      return own.filter((_, index) => index % stride === 0).map(([value, text]) => [this.place(value), text]);
    }
    const [low, high] = [this.from, this.to].map((share) => this.valueAt(share) / divisor);
    if (high <= low) return own.map(([value, text]) => [this.place(value), text]);
    const rough = (high - low) / (log ? Math.min(most, 4) : most);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
    /** @type {[number, string][]} */
    const ticks = [];
    for (let index = Math.ceil(low / step); index * step <= high; index++) {
      const value = index * step + 0;
      const text = value >= 1e6 ? `${figure(value / 1e6, 6)}M` : value >= 1e5 ? `${figure(value / 1e3, 6)}k` : figure(value, 8);
      ticks.push([this.place(value * divisor), log && units.length > 1 ? this.text(value) : text]);
    }
    return ticks;
  }
}
