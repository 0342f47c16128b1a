// Whether two figures differ by more than their noise, by the rule of `ssdlab compare`.

/**
 * @typedef {[error: number, inverseFreedom: number]} Spread
 * @typedef {[text: string, value: number | boolean, spread: Spread | null, flags: number[], whiskers: [number, number] | null]} Figure
 * @typedef {{text: string, range?: string, ahead?: number}} Judgement `ahead` is 0 for the first figure and 1 for the second.
 */

const NEGLIGIBLE = 0.005;
const WIDEST_TIE = 0.15;

/**
 * Half the width of the 95% interval of a difference (Welch and Satterthwaite).
 * @param {Spread[]} spreads
 * @param {number[]} student Student's factor at equal steps of 1 ÷ freedom.
 */
function marginOf(spreads, student) {
  const variance = spreads.reduce((sum, [error]) => sum + error ** 2, 0);
  const doubt = spreads.reduce((sum, [error, inverseFreedom]) => sum + error ** 4 * inverseFreedom, 0);
  const place = (doubt > 0 ? Math.min(1, doubt / variance ** 2) : 0) * (student.length - 1);
  const [below, above] = [student[Math.floor(place)], student[Math.ceil(place)]];
  return (below + (above - below) * (place % 1)) * Math.sqrt(variance);
}

/**
 * What can be said of the second figure against the first.
 * @param {Figure} first
 * @param {Figure} second
 * @param {string} better
 * @param {number[]} student
 * @returns {Judgement}
 */
export function judge([, a, spreadA], [, b, spreadB], better, student) {
  if (a === b) return { text: "tie" };
  const ahead = better === "neither" ? undefined : Number(b > a === (better === "higher"));
  const word = ahead === undefined ? "differs" : ["worse", "better"][ahead];
  if (typeof a === "boolean" || typeof b === "boolean") return { text: word, ahead };
  const percent = (/** @type {number} */ value) => {
    const change = Math.abs((value - a) / a) * 100;
    return `${value < a ? "−" : "+"}${change.toFixed(change < 999.5 ? 1 : 0)}%`;
  };
  const said = (/** @type {string} */ verdict) => (a === 0 ? verdict : `${percent(b)}, ${verdict}`);
  const isNegligible = Math.abs(b - a) < Math.abs(a) * NEGLIGIBLE;
  if (!spreadA || !spreadB) return isNegligible ? { text: said("tie") } : { text: a === 0 ? "differs" : percent(b), range: "no error bar" };
  const margin = marginOf([spreadA, spreadB], student);
  const factor = Math.exp(marginOf([[spreadA[0] / a, spreadA[1]], [spreadB[0] / b, spreadB[1]]], student));
  const [low, high] = a > 0 && b > 0 ? [b / factor, b * factor] : [b - margin, b + margin];
  const range = a === 0 ? undefined : `${percent(low)} to ${percent(high)}`;
  if (!isNegligible && (a < low || high < a)) return { text: said(word), range, ahead };
  const isNarrow = Math.max(a - low, high - a) <= WIDEST_TIE * Math.abs(a);
  return { text: said(isNarrow ? "tie" : "needs repeats"), range };
}
